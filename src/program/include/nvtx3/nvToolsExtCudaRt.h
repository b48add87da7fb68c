/* NVTX's names for devices, streams and events, which only NVIDIA's tools would show. */
#ifndef NVTOOLSEXT_CUDART_V3
#define NVTOOLSEXT_CUDART_V3

#include "../driver_types.h"
#include "nvToolsExt.h"

/* clang-format off */
#define WW_UNWATCHED_NAME(name, type) \
    static __inline__ void name(type named, const char *text) { (void)named, (void)text; }

WW_UNWATCHED_NAME(nvtxNameCudaDeviceA, int)
WW_UNWATCHED_NAME(nvtxNameCudaStreamA, cudaStream_t)
WW_UNWATCHED_NAME(nvtxNameCudaEventA, cudaEvent_t)
/* clang-format on */

#endif
