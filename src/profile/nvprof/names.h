/* Kernels' signatures in NVIDIA's spelling. */
#ifndef PROFILE_NVPROF_NAMES_H
#define PROFILE_NVPROF_NAMES_H

#include "profile/nvprof/sheet.h"

/* The report owns the string. */
const char *nvprof_kernel_name(const nvprof_report *report, const char *symbol);

#endif
