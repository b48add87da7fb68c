/* The CUDA driver, loaded at run time. */
#include "nvidia/driver.h"

#include "nvidia/driver_presence.h"

#include <pthread.h>

driver_table driver;
library_report driver_library;

static ww_status load_status;

static ww_status open_driver(void)
{
    static const library_symbol symbols[] = {
#define DESCRIBE_SYMBOL(field, symbol, type) {symbol, offsetof(driver_table, field), false},
        DRIVER_FUNCTIONS(DESCRIBE_SYMBOL)
#undef DESCRIBE_SYMBOL
            {"cuFuncGetParamInfo", offsetof(driver_table, parameter_info), true},
    };
    void *library;
    WW_TRY(driver_open_library(&library));
    WW_TRY(library_bind(library, symbols, COUNT_OF(symbols), &driver, driver_library.path));
    WW_TRY(driver_check(driver.init(0), "start the NVIDIA driver"));
    WW_TRY(driver_check(driver.driver_version(&driver.version), "read the driver's version"));
    FORMAT(driver_library.version, "%d.%d", driver.version / 1000, driver.version % 1000 / 10);
    if (driver.version / 1000 < OLDEST_CUDA_MAJOR)
        return FAIL(WW_ERROR_DEVICE, "the NVIDIA driver is for CUDA %s, and warpwatch needs %d.0",
                    driver_library.version, OLDEST_CUDA_MAJOR);
    return WW_OK;
}

static void load_once(void)
{
    load_status = open_driver();
    if (load_status != WW_OK)
        FORMAT(driver_library.problem, "%s", ww_last_error());
}

ww_status driver_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return load_status == WW_OK ? WW_OK : FAIL(WW_ERROR_DEVICE, "%s", driver_library.problem);
}

static ww_status classify(CUresult result)
{
    /* CUDA 12.0's header has no names for these. Like the other faults, they ruin the context. */
    enum { CONTAINED = 226, TENSOR_MEMORY_LEAK = 721 };
    switch ((unsigned)result) {
    case CONTAINED:
    case TENSOR_MEMORY_LEAK:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_LAUNCH_FAILED:
        return WW_ERROR_FAULT;
    case CUDA_ERROR_LAUNCH_TIMEOUT:
        return WW_ERROR_TIMEOUT;
    case CUDA_ERROR_OUT_OF_MEMORY:
        return WW_ERROR_MEMORY;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_NOT_FOUND:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
        return WW_ERROR_ARGUMENT;
    case CUDA_ERROR_INVALID_PTX:
        return WW_ERROR_COMPILE;
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_NOT_SUPPORTED:
        return WW_ERROR_UNSUPPORTED;
    default:
        return WW_ERROR_DEVICE;
    }
}

static const char *remedy(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_STUB_LIBRARY:
        return "\n  libcuda.so.1 is the toolkit's stub: take its folder out of LD_LIBRARY_PATH";
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        return "\n  the PTX is from a newer CUDA than the driver's: use a cubin, a newer driver, "
               "or an older toolkit (CUDA_HOME)";
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
        return "\n  compile it for this GPU's architecture, which `warpwatch devices` shows";
    default:
        return "";
    }
}

ww_status driver_check(CUresult result, const char *action)
{
    if (result == CUDA_SUCCESS)
        return WW_OK;
    const char *name = NULL;
    const char *meaning = NULL;
    driver.error_name(result, &name);
    driver.error_string(result, &meaning);
    if (!name || !meaning)
        return FAIL(classify(result), "cannot %s: driver error %d%s", action, (int)result,
                    remedy(result));
    if (classify(result) == WW_ERROR_FAULT)
        return FAIL(WW_ERROR_FAULT, "the kernel faulted: %s (%s)", meaning, name);
    return FAIL(classify(result), "cannot %s: %s (%s)%s", action, meaning, name, remedy(result));
}
