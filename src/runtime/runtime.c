/* The operations on devices, streams and arrays that all of the runtime's units need. */
#include "runtime/runtime.h"

ww_device *device_retain(ww_device *device)
{
    atomic_fetch_add(&device->reference_count, 1);
    return device;
}

ww_status device_copy(ww_device *device, void *target, const void *source, size_t size_bytes)
{
    if (size_bytes == 0)
        return WW_OK;
    WW_TRY(device->backend->copy(device->state, target, source, size_bytes, NULL));
    return stream_wait(device, NULL);
}

ww_status stream_check(const ww_stream *stream, const ww_device *device)
{
    if (stream && !device_is_same(stream->device, device))
        return FAIL(WW_ERROR_ARGUMENT, "the stream belongs to another device");
    return WW_OK;
}

ww_status stream_wait(ww_device *device, const ww_stream *stream)
{
    if (!device->backend->stream_synchronize)
        return WW_OK;
    return device->backend->stream_synchronize(device->state, ww_stream_handle(stream));
}

bool arrays_overlap(const ww_array *first, const ww_array *second)
{
    uintptr_t first_start = (uintptr_t)first->pointer;
    uintptr_t second_start = (uintptr_t)second->pointer;
    return first->count > 0 && second->count > 0 &&
           first_start < second_start + array_bytes(second) &&
           second_start < first_start + array_bytes(first);
}

ww_status array_check_change(const ww_array *array, const char *verb)
{
    if (array_is_input_only(array))
        return FAIL(WW_ERROR_ARGUMENT, "cannot %s an array that is %s", verb,
                    array->transfer == WW_TRANSFER_CONST ? "read-only" : "only an input");
    return WW_OK;
}
