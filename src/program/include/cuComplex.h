/* Complex numbers. The build adds their functions to a .cu file that uses them. */
#pragma once

#include <cuda_runtime.h>
#include <math.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#if defined(__cplusplus) && !defined(__CUDACC__)
#include "warpwatch/prelude/complex_maths.cuh"
#endif
