/* Comes before each of Thrust's own headers, and leave.h after it. To Thrust, the compiler is a
 * host compiler, and the device system is the one in this folder. */
#if !__has_include(<thrust/detail/config.h>)
#error                                                                                             \
    "Thrust is not installed: run `pip install nvidia-cuda-cccl` or `apt install libthrust-dev`, or set CUDA_HOME to a toolkit"
#endif

#ifndef WW_THRUST_IS_DEVICE_PASS
#ifdef __CUDACC__
#define WW_THRUST_HAS_KERNELS
#endif
#ifdef __CUDA_ARCH__
#define WW_THRUST_IS_DEVICE_PASS 1
#else
#define WW_THRUST_IS_DEVICE_PASS 0
#endif
#endif

// A number that Thrust does not know leaves the system's name to us.
#ifndef THRUST_DEVICE_SYSTEM
#define THRUST_DEVICE_SYSTEM 100
#define __THRUST_DEVICE_SYSTEM_NAMESPACE cuda
#endif

// These would bring in NVIDIA's own headers.
#define CCCL_DISABLE_FP16_SUPPORT
#define CCCL_DISABLE_BF16_SUPPORT
#define CCCL_DISABLE_NVFP8_SUPPORT
#define CCCL_DISABLE_NVTX

#pragma push_macro("__CUDACC__")
#pragma push_macro("__CUDA_ARCH__")
#pragma push_macro("__NVCC__")
#pragma push_macro("__host__")
#pragma push_macro("__device__")
#pragma push_macro("__forceinline__")
#undef __CUDACC__
#undef __CUDA_ARCH__
#undef __NVCC__
#undef __host__
#undef __device__
#define __host__
#define __device__
