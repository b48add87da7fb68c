/* Typed arrays: their memory, slices, resizing and copies. */
#include "runtime/pool.h"
#include "runtime/staging.h"

#include <string.h>

static ww_status check_count(ww_type type, size_t count)
{
    if (count > PTRDIFF_MAX / element_info(type)->size_bytes)
        return FAIL(WW_ERROR_MEMORY, "too little memory: no device holds %zu %s elements", count,
                    element_info(type)->name);
    return WW_OK;
}

ww_status ww_array_wrap(ww_device *device, ww_type type, size_t count, void *pointer,
                        ww_array **array)
{
    REQUIRE(device);
    REQUIRE(array);
    if ((size_t)type >= ELEMENT_TYPE_COUNT)
        return FAIL(WW_ERROR_ARGUMENT, "%d is not a ww_type", (int)type);
    WW_TRY(check_count(type, count));
    *array = malloc(sizeof **array);
    if (!*array)
        return FAIL_MEMORY();
    **array = (ww_array){.device = device_retain(device),
                         .type = type,
                         .count = count,
                         .pointer = pointer,
                         .reference_count = 1};
    return WW_OK;
}

ww_status ww_array_wrap_host(ww_device *device, ww_type type, size_t count, void *data,
                             ww_transfer transfer, ww_array **array)
{
    if (count > 0)
        REQUIRE(data);
    if ((size_t)transfer > WW_TRANSFER_CONST)
        return FAIL(WW_ERROR_ARGUMENT, "%d is not a ww_transfer", (int)transfer);
    WW_TRY(ww_array_wrap(device, type, count, data, array));
    (*array)->is_on_host = true;
    (*array)->transfer = transfer;
    return WW_OK;
}

void ww_array_protect(ww_array *array)
{
    array->transfer = WW_TRANSFER_CONST;
}

/* Hands over an array that has been set up, or frees one that could not be. */
static ww_status finish(ww_status status, ww_array *created, ww_array **array)
{
    if (status == WW_OK)
        *array = created;
    else
        ww_array_free(created);
    return status;
}

ww_status ww_array_create(ww_device *device, ww_type type, size_t count, ww_array **array)
{
    REQUIRE(device);
    REQUIRE(array);
    ww_array *created;
    WW_TRY(ww_array_wrap(device, type, count, NULL, &created));
    pool_block block = {.size_bytes = array_bytes(created)};
    ww_status status = pool_take(device, &block);
    created->pointer = block.pointer;
    created->pooled_bytes = status == WW_OK ? block.size_bytes : 0;
    return finish(status, created, array);
}

ww_status ww_array_from_host(ww_device *device, ww_type type, const void *data, size_t count,
                             ww_array **array)
{
    REQUIRE(array);
    ww_array *created;
    WW_TRY(ww_array_create(device, type, count, &created));
    return finish(ww_array_write(created, data, count), created, array);
}

ww_status ww_array_slice(const ww_array *array, size_t first, size_t count, ww_array **slice)
{
    REQUIRE(array);
    REQUIRE(slice);
    if (first > array->count || count > array->count - first)
        return FAIL(WW_ERROR_ARGUMENT, "a slice of %zu elements from %zu leaves an array of %zu",
                    count, first, array->count);
    char *start = array->pointer;
    if (first > 0)
        start += first * element_info(array->type)->size_bytes;
    WW_TRY(ww_array_wrap(array->device, array->type, count, start, slice));
    (*slice)->is_on_host = array->is_on_host;
    (*slice)->transfer = array->transfer;
    (*slice)->whole = array->whole ? array->whole : (ww_array *)array;
    (*slice)->whole->reference_count++;
    return WW_OK;
}

void ww_array_free(ww_array *array)
{
    if (!array || atomic_fetch_sub(&array->reference_count, 1) > 1)
        return;
    if (array->pooled_bytes > 0)
        pool_give(array->device, (pool_block){array->pointer, array->pooled_bytes, false});
    ww_array_free(array->whole);
    ww_device_close(array->device);
    free(array);
}

ww_type ww_array_type(const ww_array *array)
{
    return array->type;
}

size_t ww_array_count(const ww_array *array)
{
    return array->count;
}

void *ww_array_pointer(const ww_array *array)
{
    return array->pointer;
}

size_t ww_array_capacity(const ww_array *array)
{
    return larger(array->count, array->pooled_bytes / element_info(array->type)->size_bytes);
}

ww_status ww_array_reserve(ww_array *array, size_t capacity)
{
    REQUIRE(array);
    if (array->pooled_bytes == 0)
        return FAIL(WW_ERROR_ARGUMENT, "%s cannot be resized: its memory is not its own",
                    array->whole ? "a slice" : "a wrapped array");
    if (capacity <= ww_array_capacity(array))
        return WW_OK;
    if (array->reference_count > 1)
        return FAIL(WW_ERROR_ARGUMENT,
                    "the array has room for %zu elements, and cannot move while it has slices\n"
                    "  free them first, or reserve room before slicing",
                    ww_array_capacity(array));
    WW_TRY(check_count(array->type, capacity));
    ww_device *device = array->device;
    pool_block moved = {.size_bytes = capacity * element_info(array->type)->size_bytes};
    WW_TRY(pool_take(device, &moved));
    ww_status status = device_copy(device, moved.pointer, array->pointer, array_bytes(array));
    if (status != WW_OK) {
        pool_give(device, moved);
        return status;
    }
    pool_give(device, (pool_block){array->pointer, array->pooled_bytes, false});
    array->pointer = moved.pointer;
    array->pooled_bytes = moved.size_bytes;
    return WW_OK;
}

ww_status ww_array_resize(ww_array *array, size_t count)
{
    REQUIRE(array);
    WW_TRY(array_check_change(array, "resize"));
    size_t capacity = ww_array_capacity(array);
    ww_status status = ww_array_reserve(array, count > capacity ? larger(count, 2 * capacity) : 0);
    if (status == WW_ERROR_MEMORY)
        status = ww_array_reserve(array, count);
    WW_TRY(status);
    ww_device *device = array->device;
    if (count > array->count)
        WW_TRY(device->backend->set_bytes(
            device->state, (char *)array->pointer + array_bytes(array), 0,
            (count - array->count) * element_info(array->type)->size_bytes));
    array->count = count;
    return WW_OK;
}

static ww_status measure_copy(const ww_array *array, const void *data, size_t count, bool is_write,
                              size_t *size_bytes)
{
    if (count > array->count)
        return FAIL(WW_ERROR_ARGUMENT, "cannot copy %zu elements: the array has %zu", count,
                    array->count);
    if (count > 0 && (!data || !array->pointer))
        return FAIL(WW_ERROR_ARGUMENT, "cannot copy to or from NULL");
    if (is_write)
        WW_TRY(array_check_change(array, "copy to"));
    *size_bytes = count * element_info(array->type)->size_bytes;
    return WW_OK;
}

static ww_status queue_copy(ww_device *device, void *target, const void *source, size_t size_bytes,
                            const ww_stream *stream)
{
    WW_TRY(stream_check(stream, device));
    if (size_bytes == 0)
        return WW_OK;
    return device->backend->copy(device->state, target, source, size_bytes,
                                 ww_stream_handle(stream));
}

ww_status ww_array_write_async(ww_array *array, const void *data, size_t count, ww_stream *stream)
{
    REQUIRE(array);
    size_t size_bytes;
    WW_TRY(measure_copy(array, data, count, true, &size_bytes));
    return queue_copy(array->device, array->pointer, data, size_bytes, stream);
}

ww_status ww_array_read_async(const ww_array *array, void *data, size_t count, ww_stream *stream)
{
    REQUIRE(array);
    size_t size_bytes;
    WW_TRY(measure_copy(array, data, count, false, &size_bytes));
    return queue_copy(array->device, data, array->pointer, size_bytes, stream);
}

static ww_status copy_on_host(void *target, const void *source, size_t size_bytes)
{
    if (size_bytes > 0)
        memmove(target, source, size_bytes);
    return WW_OK;
}

ww_status ww_array_write(ww_array *array, const void *data, size_t count)
{
    REQUIRE(array);
    size_t size_bytes;
    WW_TRY(measure_copy(array, data, count, true, &size_bytes));
    if (array->is_on_host)
        return copy_on_host(array->pointer, data, size_bytes);
    return staging_upload(array->device, array->pointer, data, size_bytes);
}

ww_status ww_array_read(const ww_array *array, void *data, size_t count)
{
    REQUIRE(array);
    size_t size_bytes;
    WW_TRY(measure_copy(array, data, count, false, &size_bytes));
    if (array->is_on_host)
        return copy_on_host(data, array->pointer, size_bytes);
    return staging_download(array->device, data, array->pointer, size_bytes);
}
