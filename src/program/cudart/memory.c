/* The calls that allocate, register and free memory, and that ask about a pointer. */
#include "program/cudart/allocations.h"
#include "program/cudart/call.h"
#include "program/cudart/card.h"
#include "program/cudart/queue.h"
#include "program/cudart/stream_capture.h"

enum { PITCH_BYTES = 512 };

static cudaError_t allocate(void **pointer, allocation wanted)
{
    CUDA_REQUIRE(pointer);
    CUDA_TRY(stream_capture_check_unsafe_call());
    *pointer = NULL;
    if (wanted.size_bytes == 0)
        return cudaSuccess;
    /* A free may be queued. */
    if (wanted.size_bytes > allocations_free_bytes())
        queue_run_all();
    allocation *made;
    CUDA_TRY(allocation_create_like(wanted, &made));
    *pointer = made->address;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t size)
{
    RUNTIME_CALL(allocate(pointer, (allocation){.kind = MEMORY_DEVICE, .size_bytes = size}));
}

static cudaError_t allocate_pinned(void **pointer, size_t size, unsigned flags)
{
    if (flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined))
        return REFUSE(cudaErrorInvalidValue, "%#x are no flags of pinned memory", flags);
    return allocate(pointer,
                    (allocation){.kind = MEMORY_PINNED, .size_bytes = size, .flags = flags});
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
    RUNTIME_CALL(allocate_pinned(pointer, size, cudaHostAllocDefault));
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags)
{
    RUNTIME_CALL(allocate_pinned(pointer, size, flags));
}

static cudaError_t allocate_managed(void **pointer, size_t size, unsigned flags)
{
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
        return REFUSE(cudaErrorInvalidValue,
                      "the flags are neither cudaMemAttachGlobal nor cudaMemAttachHost");
    return allocate(pointer,
                    (allocation){.kind = MEMORY_MANAGED, .size_bytes = size, .flags = flags});
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags)
{
    RUNTIME_CALL(allocate_managed(pointer, size, flags));
}

static cudaError_t allocate_pitched(void **pointer, size_t *pitch, struct cudaExtent extent)
{
    CUDA_REQUIRE(pitch);
    allocation wanted = {.kind = MEMORY_DEVICE, .pitch_bytes = round_up(extent.width, PITCH_BYTES)};
    if (wanted.pitch_bytes < extent.width ||
        __builtin_mul_overflow(wanted.pitch_bytes, extent.height, &wanted.size_bytes) ||
        __builtin_mul_overflow(wanted.size_bytes, extent.depth, &wanted.size_bytes))
        wanted.size_bytes = SIZE_MAX;
    CUDA_TRY(allocate(pointer, wanted));
    *pitch = wanted.pitch_bytes;
    return cudaSuccess;
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    RUNTIME_CALL(allocate_pitched(pointer, pitch, (struct cudaExtent){width, height, 1}));
}

static cudaError_t allocate_3d(struct cudaPitchedPtr *pointer, struct cudaExtent extent)
{
    CUDA_REQUIRE(pointer);
    *pointer = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return allocate_pitched(&pointer->ptr, &pointer->pitch, extent);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent)
{
    RUNTIME_CALL(allocate_3d(pointer, extent));
}

/* As on a GPU, it waits for the whole device. */
static cudaError_t wait_and_release(allocation *freed)
{
    CUDA_TRY(stream_capture_check_unsafe_call());
    CUDA_TRY(queue_wait_device());
    if (freed->is_graphs)
        allocation_discard(freed);
    else
        allocation_release(freed);
    return cudaSuccess;
}

static cudaError_t free_memory(void *pointer, bool is_pinned)
{
    if (!pointer)
        return cudaSuccess;
    allocation *freed;
    CUDA_TRY(allocation_to_free(pointer, is_pinned, &freed));
    return wait_and_release(freed);
}

cudaError_t cudaFree(void *pointer)
{
    RUNTIME_CALL(free_memory(pointer, false));
}

cudaError_t cudaFreeHost(void *pointer)
{
    RUNTIME_CALL(free_memory(pointer, true));
}

static cudaError_t register_memory(void *pointer, size_t size, unsigned flags)
{
    CUDA_REQUIRE(pointer);
    unsigned known = cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly;
    if (size == 0 || (flags & ~known))
        return REFUSE(cudaErrorInvalidValue, size ? "the flags are unknown" : "the size is 0");
    if (allocations_overlap_registered(pointer, size))
        return REFUSE(cudaErrorHostMemoryAlreadyRegistered,
                      "some of the memory is registered already");
    if (allocation_at(pointer))
        return REFUSE(cudaErrorInvalidValue, "the memory is %s",
                      allocation_kind_name(allocation_at(pointer)));
    void *copy;
    return allocate(&copy, (allocation){.kind = MEMORY_REGISTERED,
                                        .size_bytes = size,
                                        .flags = flags,
                                        .registered = pointer});
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags)
{
    RUNTIME_CALL(register_memory(pointer, size, flags));
}

static cudaError_t unregister_memory(void *pointer)
{
    CUDA_REQUIRE(pointer);
    allocation *owner = allocation_at(pointer);
    if (!owner || owner->registered != pointer)
        return REFUSE(cudaErrorHostMemoryNotRegistered,
                      "no registered memory starts at the pointer");
    return wait_and_release(owner);
}

cudaError_t cudaHostUnregister(void *pointer)
{
    RUNTIME_CALL(unregister_memory(pointer));
}

static allocation *live_allocation_at(const void *pointer)
{
    allocation *owner = allocation_at(pointer);
    return owner && !owner->is_released ? owner : NULL;
}

static cudaError_t find_host_memory(const void *pointer, allocation **owner)
{
    *owner = live_allocation_at(pointer);
    if (!*owner || (*owner)->kind == MEMORY_DEVICE || (*owner)->kind == MEMORY_VARIABLE)
        return REFUSE(cudaErrorInvalidValue,
                      "the pointer is to %s that is neither pinned nor registered",
                      allocation_kind_name(*owner));
    return cudaSuccess;
}

static cudaError_t get_device_pointer(void **device_pointer, void *host_pointer, unsigned flags)
{
    CUDA_REQUIRE(device_pointer);
    if (flags != 0)
        return REFUSE(cudaErrorInvalidValue, "the flags must be 0");
    allocation *owner;
    CUDA_TRY(find_host_memory(host_pointer, &owner));
    *device_pointer = allocation_map(owner, host_pointer);
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **device_pointer, void *host_pointer, unsigned flags)
{
    RUNTIME_CALL(get_device_pointer(device_pointer, host_pointer, flags));
}

static cudaError_t get_host_flags(unsigned *flags, const void *host_pointer)
{
    CUDA_REQUIRE(flags);
    allocation *owner;
    CUDA_TRY(find_host_memory(host_pointer, &owner));
    *flags = owner->flags | cudaHostAllocMapped;
    return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *host_pointer)
{
    RUNTIME_CALL(get_host_flags(flags, host_pointer));
}

static cudaError_t get_totals(size_t *free_bytes, size_t *total_bytes)
{
    if (free_bytes)
        *free_bytes = allocations_free_bytes();
    if (total_bytes)
        *total_bytes = allocations_total_bytes();
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    RUNTIME_CALL(get_totals(free_bytes, total_bytes));
}

static cudaError_t describe_pointer(struct cudaPointerAttributes *attributes, const void *pointer)
{
    static const enum cudaMemoryType types[] = {[MEMORY_DEVICE] = cudaMemoryTypeDevice,
                                                [MEMORY_PINNED] = cudaMemoryTypeHost,
                                                [MEMORY_MANAGED] = cudaMemoryTypeManaged,
                                                [MEMORY_REGISTERED] = cudaMemoryTypeHost,
                                                [MEMORY_VARIABLE] = cudaMemoryTypeDevice};
    CUDA_REQUIRE(attributes);
    allocation *owner = live_allocation_at(pointer);
    *attributes = (struct cudaPointerAttributes){.device = cudaInvalidDeviceId,
                                                 .hostPointer = (void *)pointer};
    if (!owner)
        return cudaSuccess;
    attributes->type = types[owner->kind];
    attributes->device = 0;
    attributes->devicePointer = allocation_map(owner, pointer);
    if (attributes->type == cudaMemoryTypeDevice)
        attributes->hostPointer = NULL;
    else if (owner->registered)
        attributes->hostPointer =
            range_bytes(&(memory_range){.address = (char *)pointer, .owner = owner});
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    RUNTIME_CALL(describe_pointer(attributes, pointer));
}

/* Managed memory never moves here, so of a hint about it only the checks and its place in a stream
 * remain. */
static cudaError_t check_hint(const void *pointer, size_t size, int device)
{
    memory_range range = range_of_bytes(pointer, size);
    CUDA_TRY(range_resolve(&range, "the memory"));
    if (!range.owner || range.owner->kind != MEMORY_MANAGED)
        return REFUSE(cudaErrorInvalidValue, "the pointer is to %s, not managed memory",
                      allocation_kind_name(range.owner));
    return device == cudaCpuDeviceId ? cudaSuccess : card_check_device(device);
}

static int device_of(struct cudaMemLocation location)
{
    if (location.type == cudaMemLocationTypeInvalid)
        return cudaInvalidDeviceId;
    return location.type == cudaMemLocationTypeDevice ? location.id : cudaCpuDeviceId;
}

static cudaError_t submit_hint(const void *pointer, size_t size, int device, cudaStream_t handle)
{
    CUDA_TRY(check_hint(pointer, size, device));
    return queue_submit_to(handle, &(operation){.kind = OPERATION_MARK});
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device, cudaStream_t handle)
{
    RUNTIME_CALL(submit_hint(pointer, size, device, handle));
}

cudaError_t cudaMemPrefetchAsync_v2(const void *pointer, size_t size,
                                    struct cudaMemLocation location, unsigned flags,
                                    cudaStream_t handle)
{
    RUNTIME_CALL(flags ? REFUSE(cudaErrorInvalidValue, "the flags must be 0")
                       : submit_hint(pointer, size, device_of(location), handle));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void *pointer, size_t size,
                                     unsigned flags)
{
    bool is_known =
        flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle;
    RUNTIME_CALL(is_known ? submit_hint(pointer, size, 0, handle)
                          : REFUSE(cudaErrorInvalidValue, "the flags are unknown"));
}

static cudaError_t advise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          int device)
{
    if (advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
        return REFUSE(cudaErrorInvalidValue, "%d is no advice", (int)advice);
    bool names_device =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    return check_hint(pointer, size, names_device ? device : 0);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          int device)
{
    RUNTIME_CALL(advise(pointer, size, advice, device));
}

cudaError_t cudaMemAdvise_v2(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                             struct cudaMemLocation location)
{
    RUNTIME_CALL(advise(pointer, size, advice, device_of(location)));
}
