/* `check`: run a program or a job under the checker, and report its bugs. */
#include "advice/first_cause.h"
#include "commands/check_program.h"
#include "commands/commands.h"
#include "commands/steps.h"
#include "load/compile_and_bind.h"
#include "load/length_advice.h"
#include "program/capture/main_launch.h"
#include "program/run/main_choice.h"

#include <math.h>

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

static void describe_coverage(const job_log *shared, json_t *result)
{
    const defect_log *log = &shared->found;
    uint64_t blocks = 0;
    for (size_t i = 0; i < shared->layout.launch_count; i++)
        blocks += shape_blocks(&shared->layout.launches[i].shape) * shared->layout.iterations;
    result_set(result, "coverage",
               json_pack("{s:I, s:I, s:I, s:I, s:o}", "blocks_checked",
                         (json_int_t)log->blocks_checked, "blocks", (json_int_t)blocks,
                         "launches_begun", (json_int_t)log->steps_begun, "launches",
                         (json_int_t)layout_step_count(&shared->layout), "unseen",
                         list_unseen(log)));
}

static ww_status require_source(const loaded_job *kernel, const char *path)
{
    if (!kernel->is_compiled)
        return WW_OK;
    return FAIL(WW_ERROR_ARGUMENT, "%s is compiled code, and the checker needs a kernel's source%s",
                path, kernel->captured ? ", which --source gives" : "");
}

static ww_status build_checked(command_context *context, loaded_job *kernel)
{
    device_info host;
    WW_TRY(cpu_backend.describe(0, &host));
    result_set(context->result, "device", describe_device(&host));
    context_progress(context, "compiling");
    kernel->request.is_checked = true;
    return loaded_job_build(kernel, &host);
}

static ww_status read_limits(const loaded_job *kernel, check_limits *limits)
{
    worker timed = {.timeout_s = DEFAULT_TIMEOUT_S};
    sampling_plan plan;
    WW_TRY(loaded_job_read_timing(kernel, &timed, &plan));
    *limits =
        (check_limits){.budget_s = plan.max_time_s > 0 ? plan.max_time_s : DEFAULT_CHECK_BUDGET_S,
                       .timeout_s = timed.timeout_s};
    return WW_OK;
}

static void note_idle_options(const command_request *typed, finding_list *findings)
{
    if (typed->device && string_starts(typed->device, "cuda"))
        findings_note(findings, "`check` always runs on the CPU");
    if (typed->expected || typed->reference)
        findings_note(findings, "`check` compares no outputs; `run` does");
}

static void advise(command_context *context, const loaded_job *kernel, const checker *ran)
{
    size_t launch_count = ran->shared ? ran->shared->layout.launch_count : 0;
    for (size_t i = 0; i < launch_count; i++) {
        const char *name = launch_count > 1 ? ran->shared->signatures[i].name : NULL;
        launch_counts counts;
        launch_counts_read(&ran->shared->counts[i], &counts);
        first_cause_add((counted_kernel){&counts, &kernel->request.source, name, NAN},
                        text_span(&ran->images[i]->binary), &nominal_card, &context->findings);
        launch_counts_free(&counts);
    }
}

/* A check that ends early fails the command only if it found no bug, which may well be why. */
static ww_status report(command_context *context, const loaded_job *kernel, const checker *ran,
                        ww_status status)
{
    kept_status ending = {0};
    status_keep(&ending, status);
    check_report found = {0};
    checker_report(ran, &kernel->request.source, &found);
    check_report_publish(&found, context);
    advise(context, kernel, ran);
    loaded_job_advise_on_findings(kernel, &context->findings);
    bool is_explained = status != WW_OK && context_has_failed(context);
    if (is_explained)
        findings_note(&context->findings, "the check ended early: %s", status_message(&ending));
    status = is_explained ? WW_OK : status_raise(&ending);
    status_free(&ending);
    return status;
}

static ww_status check_kernel(command_context *context, loaded_job *kernel, checker *ran)
{
    check_limits limits;
    WW_TRY(build_checked(context, kernel));
    WW_TRY(read_limits(kernel, &limits));
    step_describe(context, kernel);
    checker_take_images(ran, kernel->images);
    WW_TRY(loaded_job_fill(kernel));

    context_progress(context, "checking");
    ww_status status = checker_run(ran, context->host->worker_program, &kernel->work, &limits);
    WW_TRY(report(context, kernel, ran, status));
    describe_coverage(ran->shared, context->result);
    return WW_OK;
}

/* The kernel takes the place of a program that gave the checker nothing. If the kernel cannot be
 * checked either, what was learned of the program is not lost. */
static ww_status check_in_place_of_program(command_context *context, loaded_job *kernel,
                                           checker *ran, program_reach reach)
{
    finding_list *findings = &context->findings;
    size_t note_count = findings->notes.count;
    if (reach == PROGRAM_NOT_LAUNCHING)
        findings_note(findings, "main() launched no kernel, so one is sought to check alone");
    json_t *before = json_copy(context->result);
    ww_status status = before ? check_kernel(context, kernel, ran) : FAIL_MEMORY();
    if (status != WW_OK && before && reach == PROGRAM_NOT_LAUNCHING) {
        findings_note(findings, "no kernel was checked alone: %.*s", FIRST_LINE(ww_last_error()));
        json_object_clear(context->result);
        json_object_update(context->result, before);
        status = WW_OK;
    } else if (status != WW_OK && note_count > 0) {
        set_error("%s\n  %s", ww_last_error(), findings->notes.items[note_count - 1]);
    }
    json_decref(before);
    return status;
}

/* Of a program's files, the job is the first that defines the kernel. `kernel` has the first. */
static ww_status take_named_kernel(command_context *context, const command_request *typed,
                                   loaded_job *kernel)
{
    const setting *own = typed->operands;
    for (const setting *each = own->next; each && typed->launch.kernel; each = each->next) {
        if (!string_ends(each->value, ".cu") || main_launch_file_has_kernel(kernel))
            continue;
        own = each;
        loaded_job_free(kernel);
        WW_TRY(loaded_job_read(own->value, typed, kernel));
    }
    command_request others = {0};
    ww_status status = WW_OK;
    for (const setting *each = typed->operands; status == WW_OK && each; each = each->next)
        status = each == own ? WW_OK : request_add_setting(&others, each);
    if (status == WW_OK)
        status = main_launch_take(context, kernel, others.operands);
    request_free(&others);
    return status;
}

static ww_status check(command_context *context, const command_request *typed, loaded_job *kernel,
                       checker *ran)
{
    if (!typed->operands)
        return step_load(typed, kernel);
    const setting *more_files = typed->operands->next;
    WW_TRY(loaded_job_read(typed->operands->value, typed, kernel));
    WW_TRY(require_source(kernel, typed->operands->value));
    note_idle_options(typed, &context->findings);
    if (kernel->options.launch.kernel) {
        WW_TRY(take_named_kernel(context, typed, kernel));
        return check_kernel(context, kernel, ran);
    }
    bool uses_main;
    WW_TRY(main_choose(context, kernel, more_files, &uses_main));
    if (!uses_main)
        return check_kernel(context, kernel, ran);
    program_reach reach;
    WW_TRY(check_program(context, kernel, more_files, &reach));
    return reach == PROGRAM_CHECKED ? WW_OK
                                    : check_in_place_of_program(context, kernel, ran, reach);
}

static ww_status check_once(command_context *context, const command_request *typed)
{
    loaded_job *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return FAIL_MEMORY();
    checker ran = {0};
    ww_status status = check(context, typed, kernel, &ran);
    checker_free(&ran);
    loaded_job_free(kernel);
    free(kernel);
    return status;
}

const workflow check_workflow = {"check", check_once};
