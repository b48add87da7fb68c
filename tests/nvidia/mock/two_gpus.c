/* A stand-in for a driver with two GPUs, whose memory is the host's. Every kernel sets the bytes
 * of its first array that mock_aim() chose to 7. */
#include <cuda.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICES = 2, ALIGNMENT_BYTES = 256 };

static char contexts[DEVICES];
static _Thread_local CUcontext current;
static long aim_offset_bytes;
static size_t aim_size_bytes;

static int setting(const char *name, int fallback)
{
    const char *chosen = getenv(name);
    return chosen ? (int)strtol(chosen, NULL, 10) : fallback;
}

static CUresult needs_context(void)
{
    return current ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

void mock_aim(long offset_bytes, long size_bytes)
{
    aim_offset_bytes = offset_bytes;
    aim_size_bytes = (size_t)size_bytes;
}

/* -1 for no context. */
int mock_current_gpu(void)
{
    return current ? (int)((char *)current - contexts) : -1;
}

void mock_set_gpu(int index)
{
    current = (CUcontext)&contexts[index];
}

CUresult cuInit(unsigned flags)
{
    return (CUresult)setting("MOCK_START_ERROR", 0);
}

CUresult cuDriverGetVersion(int *version)
{
    *version = setting("MOCK_DRIVER_VERSION", 13000);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = DEVICES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int index)
{
    *device = index;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    *value = 1024;
    if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *value = 9;
    if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *value = 0;
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *size_bytes, CUdevice device)
{
    *size_bytes = 1 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    *context = (CUcontext)&contexts[device];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = current;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **pointer, size_t size_bytes, unsigned flags)
{
    if (posix_memalign(pointer, ALIGNMENT_BYTES, size_bytes) != 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    return needs_context();
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size_bytes)
{
    return cuMemHostAlloc((void **)address, size_bytes, 0);
}

CUresult cuMemcpyAsync(CUdeviceptr target, CUdeviceptr source, size_t size_bytes, CUstream stream)
{
    memcpy((void *)target, (void *)source, size_bytes);
    return needs_context();
}

CUresult cuMemcpyDtoH(void *target, CUdeviceptr source, size_t size_bytes)
{
    return cuMemcpyAsync((CUdeviceptr)target, source, size_bytes, NULL);
}

CUresult cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t count, CUstream stream)
{
    memset((void *)target, value, count);
    return needs_context();
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *shape, CUfunction function, void **arguments,
                          void **extra)
{
    if (aim_size_bytes > 0)
        memset(*(char **)arguments[0] + aim_offset_bytes, 7, aim_size_bytes);
    return needs_context();
}
