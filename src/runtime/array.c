/* Typed arrays and pinned host memory. */
#include "runtime/runtime.h"

ww_status ww_array_wrap(ww_device *device, ww_type type, size_t count, void *pointer,
                        ww_array **array)
{
    REQUIRE(device);
    REQUIRE(array);
    if ((size_t)type >= ELEMENT_TYPE_COUNT)
        return FAIL(WW_ERROR_ARGUMENT, "%d is not a ww_type", (int)type);
    if (count > PTRDIFF_MAX / element_info(type)->size_bytes)
        return FAIL(WW_ERROR_MEMORY, "too little memory: no device holds %zu %s elements", count,
                    element_info(type)->name);
    *array = malloc(sizeof **array);
    if (!*array)
        return FAIL_MEMORY();
    **array = (ww_array){device_retain(device), type, count, pointer, 0};
    return WW_OK;
}

ww_status ww_array_create(ww_device *device, ww_type type, size_t count, ww_array **array)
{
    REQUIRE(device);
    REQUIRE(array);
    ww_array *created;
    WW_TRY(ww_array_wrap(device, type, count, NULL, &created));
    size_t size_bytes = count * element_info(type)->size_bytes;
    ww_status status = pool_take(device, &size_bytes, &created->pointer);
    if (status != WW_OK) {
        ww_array_free(created);
        return status;
    }
    created->pooled_bytes = size_bytes;
    *array = created;
    return WW_OK;
}

void ww_array_free(ww_array *array)
{
    if (!array)
        return;
    if (array->pooled_bytes > 0)
        pool_give(array->device, array->pointer, array->pooled_bytes);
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

static ww_status queue_copy(const ww_array *array, void *target, const void *source, size_t count,
                            const ww_stream *stream)
{
    if (count > array->count)
        return FAIL(WW_ERROR_ARGUMENT, "cannot copy %zu elements: the array has %zu", count,
                    array->count);
    if (count == 0)
        return WW_OK;
    if (!target || !source)
        return FAIL(WW_ERROR_ARGUMENT, "cannot copy to or from NULL");
    ww_device *device = array->device;
    WW_TRY(stream_check(stream, device));
    size_t size_bytes = count * element_info(array->type)->size_bytes;
    return device->backend->copy(device->state, target, source, size_bytes,
                                 ww_stream_handle(stream));
}

ww_status ww_array_write_async(ww_array *array, const void *data, size_t count, ww_stream *stream)
{
    REQUIRE(array);
    return queue_copy(array, array->pointer, data, count, stream);
}

ww_status ww_array_read_async(const ww_array *array, void *data, size_t count, ww_stream *stream)
{
    REQUIRE(array);
    return queue_copy(array, data, array->pointer, count, stream);
}

ww_status ww_array_write(ww_array *array, const void *data, size_t count)
{
    WW_TRY(ww_array_write_async(array, data, count, NULL));
    return stream_wait(array->device, NULL);
}

ww_status ww_array_read(const ww_array *array, void *data, size_t count)
{
    WW_TRY(ww_array_read_async(array, data, count, NULL));
    return stream_wait(array->device, NULL);
}

ww_status ww_pinned_allocate(ww_device *device, size_t size_bytes, void **memory)
{
    REQUIRE(device);
    REQUIRE(memory);
    WW_TRY(device->backend->allocate_pinned(device->state, larger(size_bytes, 1), memory));
    device_retain(device);
    return WW_OK;
}

void ww_pinned_free(ww_device *device, void *memory)
{
    if (!memory)
        return;
    device->backend->release_pinned(device->state, memory);
    ww_device_close(device);
}
