/* The steps that the commands which take a job share. */
#include "commands/steps.h"

#include "advice/causes.h"
#include "advice/rules.h"
#include "commands/page/page_data.h"
#include "load/compile_and_bind.h"
#include "load/job_description.h"
#include "program/capture/main_launch.h"

#include <math.h>

ww_status step_load(const command_request *typed, loaded_job *loaded)
{
    const char *path;
    WW_TRY(loaded_job_path(typed, &path));
    return loaded_job_read(path, typed, loaded);
}

ww_status step_load_launch(command_context *context, const command_request *typed,
                           loaded_job *loaded)
{
    WW_TRY(step_load(typed, loaded));
    return main_launch_take(context, loaded, NULL);
}

ww_status step_build(loaded_job *loaded, const device_info *device, quick_check *quick)
{
    quick_check_start_build(quick, loaded, device);
    ww_status status = loaded_job_compile(loaded, device);
    background_join(&quick->building);
    WW_TRY(status);
    WW_TRY(loaded_job_bind(loaded, device, quick->tool.images[0]));
    quick_check_finish_build(quick, loaded);
    return WW_OK;
}

void step_describe(command_context *context, const loaded_job *loaded)
{
    int architecture = context->device.device.architecture;
    loaded_job_describe(loaded, context->result, &context->findings);
    page_data_begin(loaded, architecture > 0 ? architecture : CPU_ARCHITECTURE, context->result);
}

void step_advise(command_context *context, const loaded_job *kernel, const trial *timed,
                 double kernel_ns, const launch_costs *costs, const launch_counts *counts)
{
    const kernel_image *image = kernel->images[0];
    const device_info *device = &context->device.device;
    launch_facts facts = {.source = &kernel->request.source,
                          .signature = &image->signature,
                          .ptx = image->ptx.data,
                          .compiler_report = image->report.data,
                          .shape = kernel->work.layout.launches[0].shape,
                          .count = kernel->bound->count,
                          .occupancy = NAN,
                          .kernel_ns = NAN,
                          .copies_ns = NAN,
                          .steady_access_share = steady_access_share(counts, &nominal_card)};
    /* The time of several launches says nothing of any one of them. */
    if (!device->is_host && layout_step_count(&kernel->work.layout) == 1) {
        facts.multiprocessors = device->multiprocessors;
        facts.registers = timed->facts.resources.registers;
        facts.shared_bytes =
            timed->facts.resources.static_shared_bytes + (int)facts.shape.shared_bytes;
        facts.occupancy = trial_occupancy(timed);
        facts.kernel_ns = kernel_ns;
        /* A program's own copies are in its profile. */
        facts.copies_ns = kernel->captured ? NAN : costs->upload_ns + costs->download_ns;
    }
    rules_apply(facts, &context->findings);
}
