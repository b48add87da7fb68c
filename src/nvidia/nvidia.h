/* What can be asked of the driver and NVRTC without their headers. In a build without CUDA,
 * absent.c answers. */
#pragma once

#include "nvidia/library.h"

void driver_report(library_report *report);
void nvrtc_report(int driver_version, int architecture, library_report *report);

/* The version of the NVRTC that this machine would compile with, as in 13000, or 0 if it has none.
 * This loads NVRTC, but does not start the driver. */
int nvrtc_version(int architecture);
