/* What every command does around its own work. */
#include "commands/commands.h"

#include "commands/inspect.h"
#include "commands/sweep.h"

static ww_status work(const workflow *chosen, command_context *context,
                      const command_request *typed)
{
    if (typed->lists_kernels || typed->compiles_only || typed->architecture)
        return inspect(context, typed);
    if (typed->swept)
        return sweep(context, chosen->kind, chosen->work, typed);
    return chosen->work(context, typed);
}

ww_status workflow_execute(const workflow *chosen, const workflow_host *host,
                           const command_request *typed, command_result *result)
{
    command_context context;
    ww_status status = context_create(host, chosen->kind, &context);
    if (status == WW_OK)
        status = work(chosen, &context, typed);
    bool has_failed = context_has_failed(&context);
    *result = (command_result){.outcome = has_failed ? COMMAND_FAILED : COMMAND_PASSED};
    if (context.has_timed_out && !has_failed)
        result->outcome = COMMAND_TIMED_OUT;
    if (context.has_failed_build)
        result->outcome = COMMAND_DID_NOT_COMPILE;
    return context_finish(&context, status, &result->document);
}
