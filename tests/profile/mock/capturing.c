/* The mock driver's functions for capturing a launch, whose one parameter points to four bytes.
 * Those that wait or copy show in the mock CUPTI's records, as the program's own calls do. */
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

#define MOCK __attribute__((visibility("default")))
#define SUCCEEDS(name)                                                                             \
    MOCK int name(void)                                                                            \
    {                                                                                              \
        return 0;                                                                                  \
    }

enum { ARRAY_BYTES = 4, UUID_BYTES = 16, INVALID_VALUE = 1 };

SUCCEEDS(cuCtxGetDevice)
SUCCEEDS(cuStreamCreate)
SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamSynchronize)

static void find_in_cupti(const char *name, void *function)
{
    void *address = dlsym(dlopen("libcupti.so.13", RTLD_NOW | RTLD_NOLOAD), name);
    memcpy(function, &address, sizeof address);
}

MOCK int cuDeviceGetUuid_v2(char *uuid)
{
    memset(uuid, 0, UUID_BYTES);
    return 0;
}

MOCK int cuFuncGetParamInfo(void)
{
    return INVALID_VALUE;
}

MOCK int cuKernelGetParamInfo(const void *kernel, size_t index, size_t *offset, size_t *size)
{
    (void)kernel;
    *offset = 0;
    *size = sizeof(void *);
    return index == 0 ? 0 : INVALID_VALUE;
}

MOCK int cuMemGetAddressRange_v2(uint64_t *base, size_t *size_bytes, uint64_t address)
{
    *base = address;
    *size_bytes = ARRAY_BYTES;
    return 0;
}

MOCK int cuStreamQuery(void)
{
    void (*call)(const char *name);
    find_in_cupti("mock_call", (void *)&call);
    call("cuCtxSynchronize");
    return 0;
}

MOCK int cuMemcpyDtoHAsync_v2(void *target)
{
    void (*read_result)(void);
    find_in_cupti("mock_read_result", (void *)&read_result);
    read_result();
    memset(target, 0, ARRAY_BYTES);
    return 0;
}
