/* Stands in for CUPTI in a build made without its header. */
#include "nvidia/cupti_timing.h"

#define REASON "this warpwatch was built without CUPTI's header"

void cupti_report(int driver_version, library_report *report)
{
    (void)driver_version;
    *report = (library_report){.problem = REASON};
}

ww_status cupti_start(int driver_version, cupti_listener listener)
{
    (void)driver_version;
    (void)listener;
    return FAIL(WW_ERROR_DEVICE, REASON);
}

void cupti_stop(void)
{
}

ww_status cupti_watch_calls(bool is_on)
{
    (void)is_on;
    return FAIL(WW_ERROR_DEVICE, REASON);
}

uint32_t cupti_latest_launch(void)
{
    return 0;
}

const char *cupti_caveat(void)
{
    return "";
}

ww_status cupti_record_kernels(void)
{
    return FAIL(WW_ERROR_DEVICE, REASON);
}

ww_status cupti_record_copies(void)
{
    return FAIL(WW_ERROR_DEVICE, REASON);
}

ww_status cupti_flush(void)
{
    return FAIL(WW_ERROR_DEVICE, REASON);
}

size_t cupti_dropped_count(void)
{
    return 0;
}
