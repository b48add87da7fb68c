/* The checker on a few of a job's blocks. */
#include "check/quick_check.h"

#include "load/length_advice.h"

static const check_limits limits = {.is_quick = true, .budget_s = 0.1};

/* Keeps the first line of a failure's message as the reason. */
static bool refuse_unless(quick_check *quick, ww_status status)
{
    if (status != WW_OK)
        FORMAT(quick->refusal, "%.*s", FIRST_LINE(ww_last_error()));
    return status == WW_OK;
}

/* The result's `check` reports --no-check already. */
static void plan_build(quick_check *quick, const loaded_job *kernel, const device_info *device)
{
    bool is_declined = kernel->options.skips_check;
    FORMAT(quick->refusal, "%s",
           kernel->is_compiled && !is_declined ? "the checker needs a kernel's source" : "");
    quick->is_wanted = !is_declined && !kernel->is_compiled;
    quick->request = &kernel->request;
    quick->architecture = device->architecture;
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
    plan_build(quick, kernel, device);
    if (quick->is_wanted && !quick->tool.images[0])
        background_start(&quick->building, build_first_kernel, quick);
}

void quick_check_finish_build(quick_check *quick, const loaded_job *kernel)
{
    quick->is_built = quick->is_wanted && !quick->refusal[0] &&
                      refuse_unless(quick, checker_compile(&kernel->request, quick->architecture,
                                                           &kernel->work, &quick->tool));
}

/* A fault or a time-out is for the real launch to report. */
static void note_what_was_left(const job_log *shared, ww_status status, finding_list *findings)
{
    const defect_log *log = &shared->found;
    if (status != WW_OK && status != WW_ERROR_TIMEOUT)
        findings_note(findings, "the check for bugs ended early: %.*s",
                      FIRST_LINE(ww_last_error()));
    else if (log->blocks_checked == 0)
        findings_note(findings,
                      "there was no time to check a whole block for bugs; `warpwatch check` "
                      "does that");
    else if (log->steps_begun < shared->layout.launch_count && !log->has_stopped_thread)
        findings_note(findings,
                      "there was no time to check the accesses of %s and any later "
                      "kernel; `warpwatch check` does that",
                      shared->signatures[log->steps_begun].name);
}

static void run_checker(quick_check *quick, const workflow_host *host, const loaded_job *kernel,
                        check_report *report)
{
    *report = (check_report){0};
    if (quick->refusal[0])
        findings_note(&report->findings, "not checked for races, overruns and other bugs: %s",
                      quick->refusal);
    if (!quick->is_built)
        return;
    ww_status status = checker_run(&quick->tool, host->worker_program, &kernel->work, &limits);
    note_what_was_left(quick->tool.shared, status, &report->findings);
    checker_report(&quick->tool, &kernel->request.source, report);
    loaded_job_advise_on_findings(kernel, &report->findings);
}

bool quick_check_run(quick_check *quick, command_context *context, const loaded_job *kernel)
{
    check_report report;
    run_checker(quick, context->host, kernel, &report);
    check_report_publish(&report, context);
    return report.has_strays;
}

void quick_check_build(quick_check *quick, const loaded_job *kernel, const device_info *device)
{
    plan_build(quick, kernel, device);
    quick_check_finish_build(quick, kernel);
}

static ww_status run_counter(quick_check *quick, const workflow_host *host,
                             const loaded_job *kernel, count_budget budget)
{
    /* The budget ends it long before, unless the kernel waits in a call. */
    enum { LONGEST_S = 10 };
    if (!quick->is_built)
        return FAIL(WW_ERROR_UNSUPPORTED, "%s",
                    quick->refusal[0] ? quick->refusal : "--no-check keeps it off the CPU");
    if (layout_step_count(&kernel->work.layout) > 1)
        return FAIL(WW_ERROR_UNSUPPORTED, "the job has several launches");
    return checker_run(&quick->tool, host->worker_program, &kernel->work,
                       &(check_limits){.budget_s = LONGEST_S, .counting = budget});
}

void quick_check_count(quick_check *quick, const command_context *context, const loaded_job *kernel,
                       count_budget budget, launch_counts *counts)
{
    *counts = (launch_counts){0};
    if (run_counter(quick, context->host, kernel, budget) == WW_OK)
        launch_counts_read(&quick->tool.shared->counts[0], counts);
    else
        FORMAT(counts->absence, "%.*s", FIRST_LINE(ww_last_error()));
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
    quick_check_build(&all->checks[task], all->kernels[task], all->device);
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
        run_checker(&all.checks[i], context->host, kernels[i], &reports[i]);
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
