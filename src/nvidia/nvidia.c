/* The driver's and NVRTC's places and versions. */
#include "nvidia/nvidia.h"

#include "nvidia/driver.h"
#include "nvidia/driver_presence.h"
#include "nvidia/nvrtc_library.h"

void driver_report(library_report *report)
{
    driver_load();
    *report = driver_library;
}

int nvrtc_version(int architecture)
{
    int driver_version = driver_installed_version();
    if (driver_version / 1000 < OLDEST_CUDA_MAJOR)
        driver_version = 0;
    const nvrtc_library *nvrtc;
    return nvrtc_load(driver_version, architecture, &nvrtc) == WW_OK ? nvrtc->version : 0;
}

void nvrtc_report(int driver_version, int architecture, library_report *report)
{
    *report = (library_report){0};
    const nvrtc_library *nvrtc;
    if (nvrtc_load(driver_version, architecture, &nvrtc) != WW_OK) {
        FORMAT(report->problem, "%s", ww_last_error());
        return;
    }
    FORMAT(report->path, "%s", nvrtc->path);
    FORMAT(report->version, "%d.%d", nvrtc->version / 1000, nvrtc->version % 1000 / 10);
}
