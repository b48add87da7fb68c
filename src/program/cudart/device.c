/* The calls that set the device's limits and preferences, wait for it, and reset it. */
#include "program/cudart/allocations.h"
#include "program/cudart/call.h"
#include "program/cudart/connection.h"
#include "program/cudart/handles.h"
#include "program/cudart/queue.h"
#include "program/cudart/registry.h"
#include "program/cudart/stream_capture.h"

/* They are kept to be read back: none of them changes what a right program computes. */
typedef struct device_settings {
    unsigned flags;
    enum cudaFuncCache cache;
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
} device_settings;

#define FIRST_SETTINGS                                                                             \
    {                                                                                              \
        .limits = {                                                                                \
            [cudaLimitStackSize] = 1024,                                                           \
            [cudaLimitPrintfFifoSize] = 8650752,                                                   \
            [cudaLimitMallocHeapSize] = 8 << 20,                                                   \
            [cudaLimitDevRuntimePendingLaunchCount] = 2048,                                        \
            [cudaLimitMaxL2FetchGranularity] = 64                                                  \
        }                                                                                          \
    }

static device_settings settings = FIRST_SETTINGS;

static cudaError_t set_flags(unsigned flags)
{
    unsigned schedule = flags & cudaDeviceScheduleMask;
    if ((flags & ~cudaDeviceMask) || (schedule & (schedule - 1)))
        return REFUSE(cudaErrorInvalidValue, "%#x are no flags of a device", flags);
    settings.flags = flags;
    return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    RUNTIME_QUERY(set_flags(flags));
}

static cudaError_t get_flags(unsigned *flags)
{
    CUDA_REQUIRE(flags);
    *flags = settings.flags | cudaDeviceMapHost;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    RUNTIME_QUERY(get_flags(flags));
}

static cudaError_t check_limit(enum cudaLimit limit)
{
    if ((size_t)limit >= COUNT_OF(settings.limits) || limit == cudaLimitDevRuntimeSyncDepth)
        return REFUSE(cudaErrorUnsupportedLimit, "an H100 has no limit %d", (int)limit);
    return cudaSuccess;
}

static cudaError_t get_limit(size_t *value, enum cudaLimit limit)
{
    CUDA_REQUIRE(value);
    CUDA_TRY(check_limit(limit));
    *value = settings.limits[limit];
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    RUNTIME_CALL(get_limit(value, limit));
}

static cudaError_t set_limit(enum cudaLimit limit, size_t value)
{
    enum { MOST_STACK_BYTES = 512 << 10 };
    CUDA_TRY(check_limit(limit));
    if (limit == cudaLimitStackSize && value > MOST_STACK_BYTES)
        return REFUSE(cudaErrorInvalidValue, "a thread's stack has at most %d bytes",
                      MOST_STACK_BYTES);
    settings.limits[limit] = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    RUNTIME_CALL(set_limit(limit, value));
}

static cudaError_t get_cache(enum cudaFuncCache *preference)
{
    CUDA_REQUIRE(preference);
    *preference = settings.cache;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference)
{
    RUNTIME_CALL(get_cache(preference));
}

static cudaError_t set_cache(enum cudaFuncCache preference)
{
    if ((unsigned)preference > cudaFuncCachePreferEqual)
        return REFUSE(cudaErrorInvalidValue, "%d is no preference of cache", (int)preference);
    settings.cache = preference;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference)
{
    RUNTIME_CALL(set_cache(preference));
}

/* An H100's banks are four bytes wide, whatever is asked for. */
static cudaError_t get_banks(enum cudaSharedMemConfig *banks)
{
    CUDA_REQUIRE(banks);
    *banks = cudaSharedMemBankSizeFourByte;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks)
{
    RUNTIME_CALL(get_banks(banks));
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks)
{
    RUNTIME_CALL((unsigned)banks <= cudaSharedMemBankSizeEightByte
                     ? cudaSuccess
                     : REFUSE(cudaErrorInvalidValue, "%d is no size of bank", (int)banks));
}

cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    RUNTIME_CALL(cudaSuccess);
}

/* These two are for the observers. */
cudaError_t cudaProfilerStart(void)
{
    RUNTIME_CALL(cudaSuccess);
}

cudaError_t cudaProfilerStop(void)
{
    RUNTIME_CALL(cudaSuccess);
}

static cudaError_t synchronize(void)
{
    CUDA_TRY(stream_capture_check_unsafe_call());
    return queue_wait_device();
}

cudaError_t cudaDeviceSynchronize(void)
{
    RUNTIME_CALL(synchronize());
}

cudaError_t cudaThreadSynchronize(void)
{
    RUNTIME_CALL(synchronize());
}

static cudaError_t reset(void)
{
    if (queue_running())
        return REFUSE(cudaErrorNotPermitted, "a stream's host function may not call CUDA");
    stream_capture_end_all();
    if (queue_wait_device() == cudaErrorCudartUnloading)
        return cudaErrorCudartUnloading;
    connection_end();
    call_set_sticky_error(cudaSuccess);
    call_last_error(true);
    allocations_reset();
    registry_reset();
    handles_close_all();
    queue_reset();
    settings = (device_settings)FIRST_SETTINGS;
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void)
{
    RUNTIME_QUERY(reset());
}

cudaError_t cudaThreadExit(void)
{
    RUNTIME_QUERY(reset());
}
