/* The checker on a job's first and last blocks. */
#include "workflow/quick_check.h"

static const check_limits limits = {.is_quick = true, .budget_s = 0.1};

void quick_check_prepare(quick_check *quick, const subject *kernel, const device_info *device)
{
    quick->is_built = !kernel->is_compiled && !settings_find(&kernel->words, OPTION_NO_CHECK) &&
                      checker_compile(&kernel->request, device->architecture, &kernel->work,
                                      &quick->tool) == WW_OK;
}

/* A fault or a time-out here is for the real launch to report. */
bool quick_check_run(quick_check *quick, const workbench *bench, const subject *kernel,
                     bool with_advice)
{
    if (!quick->is_built)
        return false;
    checker_run(&quick->tool, bench->host->worker_program, &kernel->work, &limits);
    bool has_strays = checker_add_findings(&quick->tool, kernel->path, with_advice, bench->result);
    checker_free(&quick->tool);
    quick->is_built = false;
    return has_strays;
}

ww_status quick_check_judge_failure(const json_t *result, ww_status status, const char *message)
{
    enum { FURTHEST_OVERRUN = 1 << 27 };
    const json_t *first = json_array_get(result_at(result, "findings"), 0);
    double index = result_figure_at(first, "index");
    bool is_stray = string_equal(result_string_at(first, "rule"), "out-of-bounds");
    if (status == WW_ERROR_FAULT && is_stray && index >= 0 && index < FURTHEST_OVERRUN)
        return WW_OK;
    if (!result_has_failed(result))
        return FAIL(status, "%s", message);
    return FAIL(status, "%s\n%s:%.0f: %s", message, result_string_at(first, "file"),
                (double)result_integer_at(first, "line"), result_string_at(first, "message"));
}
