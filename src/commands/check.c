/* `check`: run a job under the checker, and report its bugs. */
#include "commands/steps.h"
#include "load/sizes.h"

static const double default_budget_s = 10;

/* What even a check of every block says nothing about. */
static json_t *list_unseen(const defect_log *log)
{
    json_t *unseen =
        json_pack("[s, s, s]", "its results", "other inputs and launches", "host code");
    if (log->uses_heap)
        json_array_append_new(unseen, json_string("memory from malloc"));
    if (log->lacks_race_memory)
        json_array_append_new(unseen, json_string("some races"));
    if (log->has_doubtful_defect)
        json_array_append_new(unseen, json_string("some indices"));
    return unseen;
}

static void describe_coverage(const defect_log *log, json_t *result)
{
    uint64_t blocks = 0;
    for (size_t i = 0; i < log->layout.launch_count; i++)
        blocks += shape_blocks(&log->layout.launches[i].shape) * log->layout.iterations;
    uint64_t checked = log->blocks_checked;
    result_set(result, "coverage",
               json_pack("{s:I, s:I, s:I, s:I}", "blocks_checked", (json_int_t)checked, "blocks",
                         (json_int_t)blocks, "launches_begun", (json_int_t)log->steps_begun,
                         "launches", (json_int_t)layout_step_count(&log->layout)));
    result_set(result_at(result, "coverage"), "unseen", list_unseen(log));
}

static ww_status check(command_context *context, const settings *typed, loaded_job *kernel,
                       checker *ran)
{
    device_info host;
    WW_TRY(step_load(typed, kernel));
    if (kernel->is_compiled)
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s is compiled code, and the checker needs a kernel's source%s",
                    settings_value(typed, OPTION_OPERAND),
                    kernel->captured ? ", which --source gives" : "");
    WW_TRY(cpu_backend.describe(0, &host));
    result_set(context->result, "device", describe_device(&host));
    context_progress(context, "compiling");
    kernel->request.is_checked = true;
    WW_TRY(loaded_job_build(kernel, &host));
    WW_TRY(checker_require_bounds(&kernel->work));
    worker clock = {.timeout_s = DEFAULT_TIMEOUT_S};
    sampling_plan plan;
    WW_TRY(loaded_job_read_timing(kernel, &clock, &plan));
    step_describe(context, kernel);
    const char *device = settings_value(typed, OPTION_DEVICE);
    if (device && string_starts(device, "cuda"))
        result_note(context->result, "`check` always runs on the CPU");
    if (settings_find(typed, OPTION_EXPECT) || settings_find(typed, OPTION_REFERENCE))
        result_note(context->result, "`check` compares no outputs; `run` does");
    checker_take_images(ran, kernel->images);
    WW_TRY(loaded_job_fill(kernel));

    context_progress(context, "checking");
    check_limits limits = {false, plan.max_time_s > 0 ? plan.max_time_s : default_budget_s,
                           clock.timeout_s};
    ww_status status = checker_run(ran, context->host->worker_program, &kernel->work, &limits);
    json_t *failure = result_string(ww_last_error());
    legacy_checker_add_findings(ran, &kernel->request.source, true, context->result);
    legacy_loaded_job_advise_on_findings(kernel, context->result);
    /* The bug may well be why it ended so. */
    if (status != WW_OK && result_has_failed(context->result)) {
        result_note(context->result, "the check ended early: %s", json_string_value(failure));
        status = WW_OK;
    }
    if (status == WW_OK)
        describe_coverage(ran->log, context->result);
    else
        set_error("%s", json_string_value(failure));
    json_decref(failure);
    return status;
}

ww_status workflow_check(const workflow_host *host, const settings *typed, json_t **result)
{
    command_context context;
    loaded_job *kernel = calloc(1, sizeof *kernel);
    checker ran = {0};
    ww_status status = context_create(host, "check", &context);
    if (status == WW_OK)
        status = kernel ? check(&context, typed, kernel, &ran) : FAIL_MEMORY();
    checker_free(&ran);
    if (kernel)
        loaded_job_free(kernel);
    free(kernel);
    return context_finish(&context, status, result);
}
