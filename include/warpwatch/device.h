/* Devices: a CUDA GPU, or the CPU running the same kernels. */
#ifndef WARPWATCH_DEVICE_H
#define WARPWATCH_DEVICE_H

#include <stdint.h>
#include <warpwatch/status.h>

typedef struct ww_device ww_device;

typedef enum ww_property {
    WW_PROPERTY_ARCHITECTURE = 0,    /* 90 for sm_90; 0 on the CPU */
    WW_PROPERTY_MULTIPROCESSORS = 1, /* on the CPU, the threads that run blocks */
    WW_PROPERTY_MEMORY_BYTES = 2,
    WW_PROPERTY_CACHE_BYTES = 3, /* the last-level cache */
    WW_PROPERTY_MAX_BLOCK_THREADS = 4,
    WW_PROPERTY_MAX_SHARED_BYTES = 5, /* for one block */
    WW_PROPERTY_INDEX = 6             /* the N of cuda:N; 0 on the CPU */
} ww_property;

/* The number of usable CUDA devices: 0 with no driver. */
WW_API int ww_cuda_device_count(void);

/* Opens "auto", "cpu", "cuda" or "cuda:N". NULL means $WARPWATCH_DEVICE, or else "auto", which is
 * the first GPU or, with none, the CPU. A GPU is used through its primary context, so pointers and
 * streams can be exchanged with the CUDA runtime, CuPy and PyTorch. The caller closes *device. */
WW_API ww_status ww_device_open(const char *name, ww_device **device);

/* If "auto" gave the CPU although an NVIDIA driver is installed, says why: the driver is too old,
 * does not start or finds no GPU. NULL otherwise, and when CUDA_VISIBLE_DEVICES hides every GPU.
 * The device owns the text. */
WW_API const char *ww_device_fallback_reason(const ww_device *device);

/* Arrays, kernels, streams and timers keep their device alive, so any order of freeing is safe.
 * Like every function that frees, this accepts NULL. */
WW_API void ww_device_close(ww_device *device);

/* "cuda" or "cpu". The device owns the text. */
WW_API const char *ww_device_kind(const ww_device *device);

/* The model, such as "NVIDIA H100 80GB HBM3". The device owns the text. */
WW_API const char *ww_device_name(const ww_device *device);

WW_API ww_status ww_device_property(const ww_device *device, ww_property property, int64_t *value);

/* Waits for all work, reports a fault in any of it, and flushes the kernels' printf. */
WW_API ww_status ww_device_synchronize(ww_device *device);

/* Freed arrays' memory is kept for reuse, up to an eighth of the device. This synchronises, and
 * gives that memory back, so that other libraries can have it. */
WW_API ww_status ww_device_release_idle_memory(ww_device *device);

#endif
