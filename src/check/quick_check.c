/* The checker on a few of a job's blocks. */
#include "check/quick_check.h"

#include "base/thread_pool.h"
#include "load/sizes.h"

#include <string.h>

static const check_limits limits = {.is_quick = true, .budget_s = 0.1};

/* Keeps the first line of the thread's error as the reason. */
static bool refuse_unless(quick_check *quick, ww_status status)
{
    if (status != WW_OK)
        FORMAT(quick->refusal, "%.*s", FIRST_LINE(ww_last_error()));
    return status == WW_OK;
}

/* The result's `check` reports --no-check already. */
static bool is_wanted(quick_check *quick, const loaded_job *kernel)
{
    bool is_declined = kernel->options.skips_check;
    FORMAT(quick->refusal, "%s",
           kernel->is_compiled && !is_declined ? "the checker needs a kernel's source" : "");
    return !is_declined && !kernel->is_compiled;
}

static ww_status build_first_kernel(void *argument)
{
    quick_check *quick = argument;
    refuse_unless(quick, checker_compile_first(quick->request, quick->architecture, &quick->tool));
    return WW_OK;
}

void quick_check_start_build(quick_check *quick, const loaded_job *kernel,
                             const device_info *device)
{
    quick->request = &kernel->request;
    quick->architecture = device->architecture;
    quick->is_wanted = is_wanted(quick, kernel);
    if (quick->is_wanted && !quick->tool.images[0])
        background_start(&quick->building, build_first_kernel, quick);
}

static bool build_checker(quick_check *quick, const loaded_job *kernel, int architecture)
{
    return refuse_unless(
        quick, checker_compile(&kernel->request, architecture, &kernel->work, &quick->tool));
}

void quick_check_finish_build(quick_check *quick, const loaded_job *kernel)
{
    quick->is_built =
        quick->is_wanted && !quick->refusal[0] && build_checker(quick, kernel, quick->architecture);
}

/* A fault or a time-out is for the real launch to report. */
static void note_what_was_left(const defect_log *log, ww_status status, finding_list *findings)
{
    if (status != WW_OK && status != WW_ERROR_TIMEOUT)
        findings_note(findings, "the check for bugs ended early: %.*s",
                      FIRST_LINE(ww_last_error()));
    else if (log->blocks_checked == 0)
        findings_note(findings,
                      "there was no time to check a whole block for bugs; `warpwatch check` "
                      "does that");
    else if (log->steps_begun < log->layout.launch_count && !log->has_stopped_thread)
        findings_note(findings,
                      "there was no time to check the accesses of %s and any later "
                      "kernel; `warpwatch check` does that",
                      log->signatures[log->steps_begun].name);
}

static void run_checker(quick_check *quick, const workflow_host *host, const loaded_job *kernel,
                        bool with_advice, check_report *report)
{
    *report = (check_report){0};
    if (quick->refusal[0])
        findings_note(&report->findings, "not checked for races, overruns and other bugs: %s",
                      quick->refusal);
    if (!quick->is_built)
        return;
    ww_status status = checker_run(&quick->tool, host->worker_program, &kernel->work, &limits);
    note_what_was_left(quick->tool.log, status, &report->findings);
    checker_report(&quick->tool, &kernel->request.source, with_advice, report);
    loaded_job_advise_on_findings(kernel, &report->findings);
    checker_free(&quick->tool);
    quick->is_built = false;
}

bool quick_check_run(quick_check *quick, command_context *context, const loaded_job *kernel,
                     bool with_advice)
{
    check_report report;
    run_checker(quick, context->host, kernel, with_advice, &report);
    check_report_publish(&report, context);
    return report.has_strays;
}

typedef struct several {
    const device_info *device;
    const loaded_job *const *kernels;
    quick_check *checks;
} several;

static bool build_one(void *shared, size_t task, size_t thread)
{
    (void)thread;
    const several *all = shared;
    const loaded_job *kernel = all->kernels[task];
    quick_check *quick = &all->checks[task];
    quick->is_built =
        is_wanted(quick, kernel) && build_checker(quick, kernel, all->device->architecture);
    return true;
}

ww_status quick_check_several(const command_context *context, const loaded_job *const *kernels,
                              size_t count, check_report *reports)
{
    several all = {&context->device.device, kernels, calloc(count, sizeof *all.checks)};
    if (!all.checks)
        return FAIL_MEMORY();
    parallel_for(count, build_one, &all);
    for (size_t i = 0; i < count; i++) {
        run_checker(&all.checks[i], context->host, kernels[i], false, &reports[i]);
        checker_free(&all.checks[i].tool);
    }
    free(all.checks);
    return WW_OK;
}

ww_status quick_check_judge_failure(const finding_list *findings, ww_status status)
{
    enum { FURTHEST_OVERRUN = 1 << 27 };
    const finding *first = findings->count > 0 ? &findings->items[0] : NULL;
    if (status == WW_ERROR_FAULT && first && string_equal(first->rule, "out-of-bounds") &&
        first->has_index && first->index >= 0 && first->index < FURTHEST_OVERRUN)
        return WW_OK;
    const finding *error = findings_of_severity(findings, SEVERITY_ERROR);
    if (error)
        set_error("%s\n%s:%d: %s", ww_last_error(), error->file, error->line, error->message);
    return status;
}

bool legacy_quick_check_run(quick_check *quick, command_context *context, const loaded_job *kernel,
                            bool with_advice)
{
    bool has_strays = quick_check_run(quick, context, kernel, with_advice);
    legacy_flush(&context->findings, context->result);
    return has_strays;
}

ww_status legacy_quick_check_several(const command_context *context,
                                     const loaded_job *const *kernels, size_t count,
                                     json_t **reports)
{
    check_report *typed = calloc(count, sizeof *typed);
    ww_status status = typed ? quick_check_several(context, kernels, count, typed) : FAIL_MEMORY();
    for (size_t i = 0; status == WW_OK && i < count; i++) {
        reports[i] = result_create("check");
        legacy_flush(&typed[i].findings, reports[i]);
        result_set(reports[i], "has_strays", json_boolean(typed[i].has_strays));
    }
    free(typed);
    return status;
}

json_t *legacy_quick_check_first(const json_t *report, const char *level)
{
    const json_t *findings = result_at(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *found = json_array_get(findings, i);
        if (string_equal(result_string_at(found, "severity"), level))
            return result_printf("%s:%lld: %s", result_string_at(found, "file"),
                                 (long long)result_integer_at(found, "line"),
                                 result_string_at(found, "message"));
    }
    return NULL;
}

ww_status legacy_quick_check_judge_failure(const json_t *result, ww_status status,
                                           const char *message)
{
    finding_list findings = {0};
    findings_read(&findings, result);
    set_error("%s", message);
    status = quick_check_judge_failure(&findings, status);
    findings_free(&findings);
    return status;
}
