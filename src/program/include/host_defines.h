/* CUDA's keywords in a file that is not compiled as CUDA, where they mean nothing. */
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#ifndef __CUDACC__
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __global__
#define __global__
#endif
#ifndef __shared__
#define __shared__
#endif
#ifndef __constant__
#define __constant__
#endif
#ifndef __managed__
#define __managed__
#endif
#ifndef __forceinline__
#define __forceinline__ __inline__
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#endif

#define __builtin_align__(bytes) __attribute__((aligned(bytes)))
#define __device_builtin__
#define CUDARTAPI
#define CUDART_CB

#ifdef __cplusplus
#define WW_DEFAULT(value) = value
#else
#define WW_DEFAULT(value)
#endif

/* A call through such a function has its caller's line. */
#define WW_WRAPPER __inline__ __attribute__((always_inline, artificial))

#endif
