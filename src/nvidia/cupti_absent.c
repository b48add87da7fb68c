/* Stands in for CUPTI in a build made without its header. */
#include "nvidia/nvidia.h"

#define REASON "this warpwatch was built without CUPTI's header"

void cupti_report(int driver_version, library_report *report)
{
    (void)driver_version;
    *report = (library_report){.problem = REASON};
}

ww_status cupti_start(int driver_version, kernel_record_handler handler, void *context)
{
    (void)driver_version;
    (void)handler;
    (void)context;
    return cupti_flush();
}

ww_status cupti_flush(void)
{
    return FAIL(WW_ERROR_DEVICE, REASON);
}

void cupti_stop(void)
{
}
