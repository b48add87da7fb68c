/* The first steps of the commands that take a job. */
#include "commands/steps.h"

#include "commands/page/page_data.h"
#include "load/compile_and_bind.h"
#include "load/job_description.h"

ww_status step_load(const command_request *typed, loaded_job *loaded)
{
    const char *path;
    WW_TRY(loaded_job_path(typed, &path));
    return loaded_job_read(path, typed, loaded);
}

ww_status step_compile(loaded_job *loaded, const device_info *device, quick_check *quick)
{
    quick_check_start_build(quick, loaded, device);
    ww_status status = loaded_job_compile(loaded, device);
    background_join(&quick->building);
    return status;
}

ww_status step_bind(loaded_job *loaded, const device_info *device, quick_check *quick)
{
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
