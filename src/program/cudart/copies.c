/* Copies and fills of memory: which are refused, when the program waits, and doing them. */
#include "program/cudart/copies.h"

#include "program/cudart/allocations.h"
#include "program/cudart/arrays.h"
#include "program/cudart/call.h"
#include "program/cudart/card.h"
#include "program/cudart/queue.h"

static const char *const direction_names[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                              "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};

static char *row_of(char *start, const memory_range *range, size_t slice, size_t row)
{
    return start + slice * range->slice_pitch_bytes + row * range->row_pitch_bytes;
}

static void copy_rows(char *target, const memory_range *to, char *source, const memory_range *from)
{
    for (size_t slice = 0; slice < to->slices; slice++)
        for (size_t row = 0; row < to->rows; row++)
            memmove(row_of(target, to, slice, row), row_of(source, from, slice, row),
                    to->width_bytes);
}

/* The same rows with nothing between them. */
static memory_range packed(memory_range range)
{
    range.row_pitch_bytes = range.width_bytes;
    range.slice_pitch_bytes = range.width_bytes * range.rows;
    return range;
}

static cudaError_t run_copy(operation *self)
{
    const memory_range *target = &self->ranges[0];
    memory_range source = self->is_staged ? packed(self->ranges[1]) : self->ranges[1];
    copy_rows(range_bytes(target), target, self->is_staged ? self->payload : range_bytes(&source),
              &source);
    return cudaSuccess;
}

static cudaError_t check_pitch(const memory_range *range)
{
    if (range->width_bytes > range->row_pitch_bytes && range->rows > 1)
        return REFUSE(cudaErrorInvalidPitchValue,
                      "a row has %zu bytes, which is more than the pitch of %zu",
                      range->width_bytes, range->row_pitch_bytes);
    return cudaSuccess;
}

/* As on a GPU, a side that is said to be the host's may be any memory. */
static cudaError_t check_side(const memory_range *side, bool is_said_device,
                              enum cudaMemcpyKind kind, const char *role)
{
    if (is_said_device && !side->owner && range_span_bytes(side) > 0)
        return REFUSE(cudaErrorInvalidValue, "it says %s, but %s is host memory",
                      direction_names[kind], role);
    return check_pitch(side);
}

cudaError_t copy_prepare(memory_range target, memory_range source, enum cudaMemcpyKind kind,
                         operation *copy)
{
    if ((unsigned)kind > cudaMemcpyDefault)
        return REFUSE(cudaErrorInvalidMemcpyDirection, "%d is no direction of a copy", (int)kind);
    CUDA_TRY(range_resolve(&target, "the target"));
    CUDA_TRY(range_resolve(&source, "the source"));
    bool is_within_device = kind == cudaMemcpyDeviceToDevice;
    CUDA_TRY(check_side(&target, is_within_device || kind == cudaMemcpyHostToDevice, kind,
                        "the target"));
    CUDA_TRY(check_side(&source, is_within_device || kind == cudaMemcpyDeviceToHost, kind,
                        "the source"));
    target.is_written = source.is_read = true;
    *copy = (operation){
        .kind = OPERATION_COPY, .run = run_copy, .ranges = {target, source}, .range_count = 2};
    return cudaSuccess;
}

static bool is_on_device(const memory_range *range)
{
    return range->owner &&
           (range->owner->kind == MEMORY_DEVICE || range->owner->kind == MEMORY_VARIABLE);
}

static bool is_on_host(const memory_range *range)
{
    return !is_on_device(range) && (!range->owner || range->owner->kind != MEMORY_MANAGED);
}

/* The program may reuse a pageable source as soon as the call returns. */
static cudaError_t submit_staged(stream *queue, operation *copy)
{
    memory_range staged = packed(copy->ranges[1]);
    copy->payload_bytes = range_span_bytes(&staged);
    copy->payload = malloc(larger(copy->payload_bytes, 1));
    if (!copy->payload)
        return REFUSE_MEMORY();
    copy->is_staged = true;
    copy_rows(copy->payload, &staged, copy->ranges[1].address, &copy->ranges[1]);
    cudaError_t error = queue_submit(queue, copy);
    free(copy->payload);
    return error;
}

cudaError_t copy_submit(operation *copy, cudaStream_t handle, bool is_async)
{
    const memory_range *target = &copy->ranges[0], *source = &copy->ranges[1];
    stream *queue;
    CUDA_TRY(stream_find(handle, &queue));
    if (range_span_bytes(target) == 0)
        return cudaSuccess;
    bool waits =
        is_async ? !queue->capture && (!target->owner || (is_on_host(target) && is_on_host(source)))
                 : !is_on_device(target) || !is_on_device(source);
    if (!waits && !source->owner && !queue->capture)
        return submit_staged(queue, copy);
    CUDA_TRY(queue_submit(queue, copy));
    return waits ? queue_wait_stream(queue) : cudaSuccess;
}

cudaError_t copy_ranges(memory_range target, memory_range source, enum cudaMemcpyKind kind,
                        cudaStream_t handle, bool is_async)
{
    operation copy;
    CUDA_TRY(copy_prepare(target, source, kind, &copy));
    return copy_submit(&copy, handle, is_async);
}

static cudaError_t copy_bytes(void *target, const void *source, size_t size,
                              enum cudaMemcpyKind kind, cudaStream_t handle, bool is_async)
{
    return copy_ranges(range_of_bytes(target, size), range_of_bytes(source, size), kind, handle,
                       is_async);
}

cudaError_t cudaMemcpy(void *target, const void *source, size_t size, enum cudaMemcpyKind kind)
{
    RUNTIME_CALL(copy_bytes(target, source, size, kind, NULL, false));
}

cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t handle)
{
    RUNTIME_CALL(copy_bytes(target, source, size, kind, handle, true));
}

static cudaError_t copy_peer(void *target, int target_device, const void *source, int source_device,
                             size_t size, cudaStream_t handle)
{
    CUDA_TRY(card_check_device(target_device));
    CUDA_TRY(card_check_device(source_device));
    return copy_bytes(target, source, size, cudaMemcpyDeviceToDevice, handle, true);
}

cudaError_t cudaMemcpyPeer(void *target, int target_device, const void *source, int source_device,
                           size_t size)
{
    RUNTIME_CALL(copy_peer(target, target_device, source, source_device, size, NULL));
}

cudaError_t cudaMemcpyPeerAsync(void *target, int target_device, const void *source,
                                int source_device, size_t size, cudaStream_t handle)
{
    RUNTIME_CALL(copy_peer(target, target_device, source, source_device, size, handle));
}

cudaError_t cudaMemcpy2D(void *target, size_t target_pitch, const void *source, size_t source_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind)
{
    RUNTIME_CALL(copy_ranges(range_of_rows(target, target_pitch, width, height),
                             range_of_rows(source, source_pitch, width, height), kind, NULL,
                             false));
}

cudaError_t cudaMemcpy2DAsync(void *target, size_t target_pitch, const void *source,
                              size_t source_pitch, size_t width, size_t height,
                              enum cudaMemcpyKind kind, cudaStream_t handle)
{
    RUNTIME_CALL(copy_ranges(range_of_rows(target, target_pitch, width, height),
                             range_of_rows(source, source_pitch, width, height), kind, handle,
                             true));
}

cudaError_t range_of_box(struct cudaPitchedPtr memory, struct cudaPos corner,
                         struct cudaExtent extent, memory_range *range)
{
    if (extent.depth > 1 && corner.y + extent.height > memory.ysize)
        return REFUSE(cudaErrorInvalidValue, "it takes %zu rows of slices that have %zu",
                      corner.y + extent.height, memory.ysize);
    *range = range_of_rows(NULL, memory.pitch, extent.width, extent.height);
    range->slices = extent.depth;
    range->slice_pitch_bytes = memory.pitch * memory.ysize;
    if (memory.ptr)
        range->address = row_of(memory.ptr, range, corner.z, corner.y) + corner.x;
    return cudaSuccess;
}

cudaError_t copy_prepare_3d(const struct cudaMemcpy3DParms *wanted, operation *copy)
{
    CUDA_REQUIRE(wanted);
    struct cudaMemcpy3DParms plain;
    CUDA_TRY(arrays_as_pointers(wanted, &plain));
    memory_range target, source;
    CUDA_TRY(range_of_box(plain.dstPtr, plain.dstPos, plain.extent, &target));
    CUDA_TRY(range_of_box(plain.srcPtr, plain.srcPos, plain.extent, &source));
    return copy_prepare(target, source, wanted->kind, copy);
}

static cudaError_t copy_3d(const struct cudaMemcpy3DParms *wanted, cudaStream_t handle,
                           bool is_async)
{
    operation copy;
    CUDA_TRY(copy_prepare_3d(wanted, &copy));
    return copy_submit(&copy, handle, is_async);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy)
{
    RUNTIME_CALL(copy_3d(copy, NULL, false));
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t handle)
{
    RUNTIME_CALL(copy_3d(copy, handle, true));
}

static cudaError_t run_fill(operation *self)
{
    const memory_range *target = &self->ranges[0];
    for (size_t slice = 0; slice < target->slices; slice++)
        for (size_t row = 0; row < target->rows; row++) {
            char *start = row_of(range_bytes(target), target, slice, row);
            if (self->payload_bytes == 1)
                memset(start, *(const char *)self->payload, target->width_bytes);
            else
                for (size_t i = 0; i < target->width_bytes; i += self->payload_bytes)
                    memcpy(start + i, self->payload, self->payload_bytes);
        }
    return cudaSuccess;
}

cudaError_t fill_prepare(memory_range target, const uint32_t *value, size_t element_bytes,
                         operation *fill)
{
    CUDA_TRY(range_resolve_device(&target, "the target"));
    CUDA_TRY(check_pitch(&target));
    target.is_written = true;
    *fill = (operation){.kind = OPERATION_FILL,
                        .run = run_fill,
                        .ranges = {target},
                        .range_count = 1,
                        .payload = (void *)value,
                        .payload_bytes = element_bytes};
    return cudaSuccess;
}

static cudaError_t fill_range(memory_range target, int byte, cudaStream_t handle, bool is_async)
{
    stream *queue;
    operation fill;
    uint32_t value = (uint32_t)byte;
    CUDA_TRY(stream_find(handle, &queue));
    CUDA_TRY(fill_prepare(target, &value, 1, &fill));
    if (range_span_bytes(&target) == 0)
        return cudaSuccess;
    CUDA_TRY(queue_submit(queue, &fill));
    return is_async || is_on_device(&fill.ranges[0]) ? cudaSuccess : queue_wait_stream(queue);
}

cudaError_t cudaMemset(void *target, int byte, size_t size)
{
    RUNTIME_CALL(fill_range(range_of_bytes(target, size), byte, NULL, false));
}

cudaError_t cudaMemsetAsync(void *target, int byte, size_t size, cudaStream_t handle)
{
    RUNTIME_CALL(fill_range(range_of_bytes(target, size), byte, handle, true));
}

cudaError_t cudaMemset2D(void *target, size_t pitch, int byte, size_t width, size_t height)
{
    RUNTIME_CALL(fill_range(range_of_rows(target, pitch, width, height), byte, NULL, false));
}

cudaError_t cudaMemset2DAsync(void *target, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t handle)
{
    RUNTIME_CALL(fill_range(range_of_rows(target, pitch, width, height), byte, handle, true));
}

static cudaError_t fill_box(struct cudaPitchedPtr memory, int byte, struct cudaExtent extent,
                            cudaStream_t handle, bool is_async)
{
    memory_range target;
    CUDA_TRY(range_of_box(memory, (struct cudaPos){0}, extent, &target));
    return fill_range(target, byte, handle, is_async);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr target, int byte, struct cudaExtent extent)
{
    RUNTIME_CALL(fill_box(target, byte, extent, NULL, false));
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr target, int byte, struct cudaExtent extent,
                              cudaStream_t handle)
{
    RUNTIME_CALL(fill_box(target, byte, extent, handle, true));
}
