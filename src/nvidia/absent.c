/* Stands in for NVIDIA's libraries in a build made without their headers. */
#include "nvidia/nvidia.h"

static void report_absent(library_report *report)
{
    *report = (library_report){.problem = "this warpwatch was built without CUDA's headers"};
}

void driver_report(library_report *report)
{
    report_absent(report);
}

void nvrtc_report(int driver_version, int architecture, library_report *report)
{
    (void)driver_version;
    (void)architecture;
    report_absent(report);
}

int nvrtc_version(int architecture)
{
    (void)architecture;
    return 0;
}
