/* CUPTI, loaded at run time. */
#include "nvidia/cupti_library.h"

#include <pthread.h>

#define MISMATCH ": its version does not suit the driver or the GPU (CUDA_HOME chooses another)"

cupti_table cupti;

static ww_status open_cupti(int driver_version)
{
    static const library_symbol symbols[] = {
#define DESCRIBE_SYMBOL(name) {#name, offsetof(cupti_table, name), false},
        CUPTI_FUNCTIONS(DESCRIBE_SYMBOL)
#undef DESCRIBE_SYMBOL
    };
    int newest = library_newest_major(driver_version);
    void *library = NULL;
    /* Two copies in one process would fight over the driver. */
    for (int major = newest; !library && major >= OLDEST_CUDA_MAJOR; major--)
        library = library_loaded("cupti", major);
    for (int major = newest; !library && major >= OLDEST_CUDA_MAJOR; major--)
        library = library_open("cupti", major);
    if (!library)
        return FAIL(WW_ERROR_DEVICE, "libcupti.so.%d was not found", newest);
    WW_TRY(library_bind(library, symbols, COUNT_OF(symbols), &cupti, cupti.path));
    cupti.cuptiGetVersion(&cupti.version);
    return WW_OK;
}

ww_status cupti_load(int driver_version)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    ww_status status = cupti.path[0] ? WW_OK : open_cupti(driver_version);
    pthread_mutex_unlock(&lock);
    return status;
}

ww_status cupti_check(CUptiResult result)
{
    if (result == CUPTI_SUCCESS)
        return WW_OK;
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return FAIL(WW_ERROR_DEVICE, "another profiler is using CUPTI");
    /* A CUPTI that could not start may be unable to name its own errors. */
    const char *name = NULL;
    if (cupti.cuptiGetResultString(result, &name) != CUPTI_SUCCESS || !name)
        return FAIL(WW_ERROR_DEVICE, "%s failed with error %d" MISMATCH, cupti.path, (int)result);
    bool is_mismatch =
        result == CUPTI_ERROR_NOT_INITIALIZED || result == CUPTI_ERROR_INVALID_DEVICE;
    return FAIL(WW_ERROR_DEVICE, "%s failed with %s%s", cupti.path, name,
                is_mismatch ? MISMATCH : "");
}

ww_status cupti_check_call(CUptiResult result, const char *function)
{
    ww_status status = cupti_check(result);
    if (result == CUPTI_ERROR_INVALID_PARAMETER || result == CUPTI_ERROR_NOT_SUPPORTED)
        set_error("%s in %s", ww_last_error(), function);
    return status;
}
