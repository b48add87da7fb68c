/* Kernels' signatures in NVIDIA's spelling. */
#pragma once

#include "profile/nvprof/sheet.h"

/* The report owns the string. */
const char *nvprof_kernel_name(const nvprof_report *report, const char *symbol);
