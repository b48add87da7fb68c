/* What every .cu file has without asking, as under nvcc. */
#pragma once

#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 9
#define __CUDACC_VER_BUILD__ 0

/* Programs test for these. The build reads them as words, after the preprocessor. */
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __forceinline__ __forceinline__
#define __align__ __align__
#define __launch_bounds__ __launch_bounds__

#include <cuda_runtime.h>

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <new>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace ww
{
static inline cudaStream_t default_stream()
{
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    return cudaStreamPerThread;
#else
    return nullptr;
#endif
}
} // namespace ww

#pragma ww_prelude
