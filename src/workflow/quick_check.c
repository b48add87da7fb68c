/* The checker on a job's first and last blocks. */
#include "workflow/quick_check.h"

static const check_limits limits = {.is_quick = true, .budget_s = 0.1};

void quick_check_prepare(quick_check *quick, const subject *kernel, const device_info *device)
{
    quick->is_built = !kernel->is_compiled && !settings_find(&kernel->words, OPTION_NO_CHECK) &&
                      checker_compile(&kernel->request, device->architecture, &kernel->work, &quick->tool) == WW_OK;
}

/* A fault or a time-out here is for the real launch to report. */
bool quick_check_run(quick_check *quick, const workbench *bench, const subject *kernel, bool with_advice)
{
    if (!quick->is_built)
        return false;
    checker_run(&quick->tool, bench->host->worker_program, &kernel->work, &limits);
    bool has_strays = checker_add_findings(&quick->tool, kernel->path, with_advice, bench->result);
    checker_free(&quick->tool);
    quick->is_built = false;
    return has_strays;
}
