/* Waiting for the CUDA contexts that other libraries use, without starting or changing any. The
 * driver's own types are not needed, so this works in a build without CUDA's headers too. */
#include "nvidia/contexts.h"

/* Values of CUresult. */
enum { SUCCESS = 0, CONTEXT_IS_DESTROYED = 709 };

static size_t position_of(const context_set *set, const void *handle)
{
    size_t position = 0;
    while (position < set->count && set->handles[position] != handle)
        position++;
    return position;
}

bool context_set_add(context_set *set, void *handle)
{
    size_t position = position_of(set, handle);
    if (position == MOST_CONTEXTS)
        return false;
    if (position == set->count)
        set->handles[set->count++] = handle;
    return true;
}

void context_set_remove(context_set *set, const void *handle)
{
    size_t position = position_of(set, handle);
    if (position < set->count)
        set->handles[position] = set->handles[--set->count];
}

ww_status driver_borrow(borrowed_driver *borrowed)
{
    static const library_symbol symbols[] = {
        {"cuDriverGetVersion", offsetof(borrowed_driver, driver_version), false},
        {"cuGetErrorString", offsetof(borrowed_driver, error_string), false},
        {"cuDeviceGetCount", offsetof(borrowed_driver, device_count), false},
        {"cuDeviceGet", offsetof(borrowed_driver, device_get), false},
        {"cuDevicePrimaryCtxGetState", offsetof(borrowed_driver, primary_state), false},
        {"cuDevicePrimaryCtxRetain", offsetof(borrowed_driver, primary_retain), false},
        {"cuDevicePrimaryCtxRelease_v2", offsetof(borrowed_driver, primary_release), false},
        {"cuCtxGetCurrent", offsetof(borrowed_driver, current), false},
        {"cuCtxPushCurrent_v2", offsetof(borrowed_driver, push), false},
        {"cuCtxPopCurrent_v2", offsetof(borrowed_driver, pop), false},
        {"cuCtxSynchronize", offsetof(borrowed_driver, synchronize), false},
    };
    void *library = borrowed->is_bound ? NULL : library_loaded("cuda", 1);
    if (!library)
        return WW_OK;
    char path[PATH_MAX];
    WW_TRY(library_bind(library, symbols, COUNT_OF(symbols), borrowed, path));
    borrowed->driver_version(&borrowed->version);
    borrowed->is_bound = true;
    return WW_OK;
}

/* A context that was destroyed or reset has nothing left to wait for. */
static ww_status check_wait(const borrowed_driver *borrowed, int result)
{
    if (result == SUCCESS || result == CONTEXT_IS_DESTROYED)
        return WW_OK;
    const char *meaning = NULL;
    borrowed->error_string(result, &meaning);
    return FAIL(WW_ERROR_FAULT, "waiting for the GPU's work failed: %s (driver error %d)",
                meaning ? meaning : "no reason is given", result);
}

/* Pushing and popping leaves the thread's stack of contexts as it was, which PyCUDA relies on. */
static ww_status wait_once(const borrowed_driver *borrowed, void *handle, context_set *waited)
{
    if (position_of(waited, handle) < waited->count)
        return WW_OK;
    context_set_add(waited, handle);
    int result = borrowed->push(handle);
    if (result == SUCCESS) {
        result = borrowed->synchronize();
        borrowed->pop(&handle);
    }
    return check_wait(borrowed, result);
}

static ww_status wait_for_primary(const borrowed_driver *borrowed, int index, context_set *waited)
{
    int device = 0;
    unsigned flags = 0;
    int is_active = false;
    WW_TRY(check_wait(borrowed, borrowed->device_get(&device, index)));
    WW_TRY(check_wait(borrowed, borrowed->primary_state(device, &flags, &is_active)));
    /* Retaining an inactive one would create it. */
    if (!is_active)
        return WW_OK;
    void *handle = NULL;
    int result = borrowed->primary_retain(&handle, device);
    if (result != SUCCESS)
        return check_wait(borrowed, result);
    ww_status status = wait_once(borrowed, handle, waited);
    borrowed->primary_release(device);
    return status;
}

ww_status contexts_wait(const borrowed_driver *borrowed, const context_set *others,
                        context_census *census)
{
    *census = (context_census){0};
    int device_count = 0;
    if (!borrowed->is_bound || borrowed->device_count(&device_count) != SUCCESS)
        return WW_OK;
    census->is_started = true;

    /* The current one is last, since what is done before its wait overlaps the GPU's work. */
    context_set waited = {0};
    void *current = NULL;
    borrowed->current(&current);
    if (current)
        context_set_add(&waited, current);
    for (int index = 0; index < device_count; index++)
        WW_TRY(wait_for_primary(borrowed, index, &waited));
    census->visible_count = waited.count;
    for (size_t i = 0; others && i < others->count; i++)
        WW_TRY(wait_once(borrowed, others->handles[i], &waited));
    census->hidden_count = waited.count - census->visible_count;
    return current ? check_wait(borrowed, borrowed->synchronize()) : WW_OK;
}
