/* What the prelude's number types build on, for files that are not CUDA. */
#pragma once

#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>

#define WW_HOST_FUNCTION
#include "prelude/maths_tools.cuh"
#include "prelude/rounding.cuh"
