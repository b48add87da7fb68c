/* bfloat16. The build adds it to a .cu file that uses it. */
#pragma once

#include <cuda_fp16.h>

#if defined(__cplusplus) && !defined(__CUDACC__)
#include "warpwatch/host_maths.h"

#include "warpwatch/prelude/bfloat16.cuh"
#define rsqrt(x) (1 / sqrt(x))
#include "warpwatch/prelude/short_float.cuh"
#undef rsqrt
#endif
