/* The checker on a job's first and last blocks. */
#include "workflow/quick_check.h"

#include "base/thread_pool.h"

static const check_limits limits = {.is_quick = true, .budget_s = 0.1};

typedef struct building {
    quick_check *quick;
    subject *kernel;
    const device_info *device;
    compile_request request; /* a copy, for the other thread */
    ww_status status;
    text error; /* a message belongs to the thread that failed */
} building;

static bool build_either(void *context, size_t task, size_t thread)
{
    (void)thread;
    building *both = context;
    if (task == 0) {
        both->status = subject_build(both->kernel, both->device);
        text_add(&both->error, ww_last_error());
    } else {
        both->quick->is_refused = checker_compile_first(&both->request, both->device->architecture,
                                                        &both->quick->tool) != WW_OK;
    }
    return true;
}

static bool is_exempt(const subject *kernel)
{
    return kernel->is_compiled || settings_find(&kernel->words, OPTION_NO_CHECK);
}

static bool build_checker(quick_check *quick, const subject *kernel, const device_info *device)
{
    return checker_compile(&kernel->request, device->architecture, &kernel->work, &quick->tool) ==
           WW_OK;
}

ww_status quick_check_build(quick_check *quick, subject *kernel, const device_info *device)
{
    building both = {quick, kernel, device, kernel->request, WW_OK, {0}};
    quick->is_refused = is_exempt(kernel);
    parallel_for(quick->is_refused || quick->tool.images[0] ? 1 : 2, build_either, &both);
    quick->is_built =
        both.status == WW_OK && !quick->is_refused && build_checker(quick, kernel, device);
    if (both.status != WW_OK)
        set_error("%s", text_string(&both.error));
    text_free(&both.error);
    return both.status;
}

/* A fault or a time-out here is for the real launch to report. */
static bool run_into(quick_check *quick, const workflow_host *host, const subject *kernel,
                     bool with_advice, json_t *result)
{
    if (!quick->is_built)
        return false;
    checker_run(&quick->tool, host->worker_program, &kernel->work, &limits);
    const defect_log *log = quick->tool.log;
    if (log && log->steps_begun > 0 && log->steps_begun < log->layout.launch_count)
        result_note(result,
                    "there was no time to check the accesses of %s and any later "
                    "kernel; `warpwatch check` does that",
                    log->signatures[log->steps_begun].name);
    bool has_strays =
        checker_add_findings(&quick->tool, &kernel->request.source, with_advice, result);
    checker_free(&quick->tool);
    quick->is_built = false;
    return has_strays;
}

bool quick_check_run(quick_check *quick, const workbench *bench, const subject *kernel,
                     bool with_advice)
{
    return run_into(quick, bench->host, kernel, with_advice, bench->result);
}

typedef struct several {
    const device_info *device;
    const subject *const *kernels;
    quick_check *checks;
} several;

static bool build_one(void *context, size_t task, size_t thread)
{
    (void)thread;
    const several *all = context;
    const subject *kernel = all->kernels[task];
    quick_check *quick = &all->checks[task];
    quick->is_built = !is_exempt(kernel) && build_checker(quick, kernel, all->device);
    return true;
}

ww_status quick_check_several(const workbench *bench, const subject *const *kernels, size_t count,
                              json_t **reports)
{
    several all = {&bench->device.device, kernels, calloc(count, sizeof *all.checks)};
    if (!all.checks)
        return FAIL_MEMORY();
    parallel_for(count, build_one, &all);
    for (size_t i = 0; i < count; i++) {
        reports[i] = result_create("check");
        bool has_strays = run_into(&all.checks[i], bench->host, kernels[i], false, reports[i]);
        result_set(reports[i], "has_strays", json_boolean(has_strays));
        checker_free(&all.checks[i].tool);
    }
    free(all.checks);
    return WW_OK;
}

json_t *quick_check_first(const json_t *report, const char *severity)
{
    const json_t *findings = result_at(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *found = json_array_get(findings, i);
        if (string_equal(result_string_at(found, "severity"), severity))
            return result_printf("%s:%lld: %s", result_string_at(found, "file"),
                                 (long long)result_integer_at(found, "line"),
                                 result_string_at(found, "message"));
    }
    return NULL;
}

ww_status quick_check_judge_failure(const json_t *result, ww_status status, const char *message)
{
    enum { FURTHEST_OVERRUN = 1 << 27 };
    const json_t *first = json_array_get(result_at(result, "findings"), 0);
    double index = result_figure_at(first, "index");
    bool is_stray = string_equal(result_string_at(first, "rule"), "out-of-bounds");
    if (status == WW_ERROR_FAULT && is_stray && index >= 0 && index < FURTHEST_OVERRUN)
        return WW_OK;
    json_t *error = quick_check_first(result, "error");
    set_error("%s%s%s", message, error ? "\n" : "", error ? json_string_value(error) : "");
    json_decref(error);
    return status;
}
