/* What one command works with: its workers and its result. */
#include "trial/context.h"

ww_status context_create(const workflow_host *host, const char *kind, command_context *context)
{
    *context = (command_context){.host = host, .result = result_create(kind)};
    return context->result ? WW_OK : FAIL_MEMORY();
}

ww_status context_finish(command_context *context, ww_status status, json_t **result)
{
    worker_stop(&context->cpu);
    worker_stop(&context->device);
    context_progress(context, NULL);
    if (status != WW_OK && context->missed_launch.size > 0)
        set_error("%s\n  %s", ww_last_error(), context->missed_launch.data);
    text_free(&context->missed_launch);
    bool has_result = status == WW_OK || context->is_complete;
    ww_status described =
        has_result ? findings_describe(&context->findings, context->result) : status;
    findings_free(&context->findings);
    if (described != WW_OK) {
        json_decref(context->result);
        return described;
    }
    *result = context->result;
    return status;
}

void context_progress(const command_context *context, const char *activity)
{
    if (context->host->progress)
        context->host->progress(activity);
}

ww_status context_choose_device(command_context *context, const command_request *asked)
{
    context_progress(context, "starting the device");
    if (context->device.generation == 0)
        WW_TRY(worker_start(context->host->worker_program, asked->device, &context->device));
    result_set(context->result, "device", describe_device(&context->device.device));
    if (context->device.why_not_gpu[0])
        findings_note(&context->findings, "the CPU stands in for a GPU (%s)",
                      context->device.why_not_gpu);
    return WW_OK;
}

ww_status context_cpu_worker(command_context *context, worker **cpu)
{
    *cpu = context->device.device.is_host ? &context->device : &context->cpu;
    if ((*cpu)->generation == 0)
        WW_TRY(worker_start(context->host->worker_program, "cpu", *cpu));
    (*cpu)->timeout_s = context->device.timeout_s;
    return WW_OK;
}

json_t *describe_device(const device_info *info)
{
    json_t *architecture = info->is_host ? json_null() : result_printf("sm_%d", info->architecture);
    return json_pack("{s:s, s:o, s:i, s:o, s:i}", "kind", info->kind, "name",
                     result_string(info->name), "index", info->index, "architecture", architecture,
                     "multiprocessors", info->multiprocessors);
}
