/* Memory that is allocated and freed in the order of a stream, and its pools. A pool here keeps
 * only figures, since no address is given twice. */
#include "program/cudart/stream_memory.h"

#include "program/cudart/allocations.h"
#include "program/cudart/call.h"
#include "program/cudart/card.h"
#include "program/cudart/handles.h"
#include "program/cudart/queue.h"

/* The record outlasts the pool, as its allocations may. */
typedef struct memory_pool {
    int may_reuse[cudaMemPoolReuseAllowInternalDependencies + 1];
    uint64_t threshold_bytes, used_bytes, most_used_bytes;
} memory_pool;

static cudaMemPool_t default_pool, chosen_pool;

static cudaError_t create_pool(cudaMemPool_t *handle)
{
    CUDA_REQUIRE(handle);
    memory_pool *pool = malloc(sizeof *pool);
    *handle = handle_create(HANDLE_POOL, pool);
    if (!*handle) {
        free(pool);
        return REFUSE_MEMORY();
    }
    *pool = (memory_pool){.may_reuse = {1, 1, 1, 1}};
    return cudaSuccess;
}

static cudaError_t find_pool(cudaMemPool_t handle, memory_pool **found)
{
    *found = handle_object(HANDLE_POOL, handle);
    return *found ? cudaSuccess
                  : REFUSE(cudaErrorInvalidValue, "the pool was destroyed, or never created");
}

static cudaError_t get_pool(cudaMemPool_t *handle, int device, bool wants_default)
{
    CUDA_REQUIRE(handle);
    CUDA_TRY(card_check_device(device));
    if (!handle_object(HANDLE_POOL, default_pool))
        CUDA_TRY(create_pool(&default_pool));
    *handle =
        wants_default || !handle_object(HANDLE_POOL, chosen_pool) ? default_pool : chosen_pool;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    RUNTIME_CALL(get_pool(pool, device, true));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
    RUNTIME_CALL(get_pool(pool, device, false));
}

static cudaError_t choose_pool(int device, cudaMemPool_t handle)
{
    memory_pool *pool;
    CUDA_TRY(card_check_device(device));
    CUDA_TRY(find_pool(handle, &pool));
    chosen_pool = handle;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool)
{
    RUNTIME_CALL(choose_pool(device, pool));
}

static cudaError_t create_pool_with(cudaMemPool_t *handle,
                                    const struct cudaMemPoolProps *properties)
{
    CUDA_REQUIRE(properties);
    if (properties->handleTypes != cudaMemHandleTypeNone ||
        properties->location.type != cudaMemLocationTypeDevice)
        return REFUSE(cudaErrorNotSupported,
                      "warpwatch has pools only of device memory that is not exported");
    CUDA_TRY(card_check_device(properties->location.id));
    return create_pool(handle);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
    RUNTIME_CALL(create_pool_with(pool, properties));
}

static cudaError_t destroy_pool(cudaMemPool_t handle)
{
    memory_pool *pool;
    CUDA_TRY(find_pool(handle, &pool));
    if (handle == default_pool)
        return REFUSE(cudaErrorInvalidValue, "the default pool cannot be destroyed");
    handle_close(handle);
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool)
{
    RUNTIME_CALL(destroy_pool(pool));
}

static cudaError_t use_attribute(cudaMemPool_t handle, enum cudaMemPoolAttr attribute, void *value,
                                 bool is_setting)
{
    memory_pool *pool;
    CUDA_REQUIRE(value);
    CUDA_TRY(find_pool(handle, &pool));
    bool is_current = attribute == cudaMemPoolAttrReservedMemCurrent ||
                      attribute == cudaMemPoolAttrUsedMemCurrent;
    if (attribute < 1 || attribute > cudaMemPoolAttrUsedMemHigh || (is_current && is_setting))
        return REFUSE(cudaErrorInvalidValue, "a pool has no such attribute");
    void *field = is_current ? &pool->used_bytes : &pool->most_used_bytes;
    size_t size_bytes = sizeof(uint64_t);
    if (attribute == cudaMemPoolAttrReleaseThreshold) {
        field = &pool->threshold_bytes;
    } else if (attribute < cudaMemPoolAttrReleaseThreshold) {
        field = &pool->may_reuse[attribute];
        size_bytes = sizeof(int);
    }
    memcpy(is_setting ? field : value, is_setting ? value : field, size_bytes);
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    RUNTIME_CALL(use_attribute(pool, attribute, value, true));
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    RUNTIME_CALL(use_attribute(pool, attribute, value, false));
}

/* A pool holds nothing but what is in use. */
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes)
{
    (void)kept_bytes;
    memory_pool *found;
    RUNTIME_CALL(find_pool(pool, &found));
}

static operation operation_on(operation_kind kind, allocation *subject)
{
    operation made = {.kind = kind, .range_count = 1};
    made.ranges[0] = range_of_bytes(subject->address, subject->size_bytes);
    made.ranges[0].owner = subject;
    return made;
}

static cudaError_t prepare_allocation(allocation wanted, operation *next)
{
    if (wanted.size_bytes > allocations_free_bytes())
        queue_run_all();
    allocation *made;
    CUDA_TRY(allocation_create_like(wanted, &made));
    *next = operation_on(OPERATION_ALLOCATE, made);
    return cudaSuccess;
}

cudaError_t stream_memory_prepare_node(size_t size_bytes, operation *node)
{
    return prepare_allocation((allocation){.size_bytes = size_bytes, .is_graphs = true}, node);
}

/* A NULL `pool_handle` is the device's current pool. */
static cudaError_t allocate(void **pointer, size_t size, cudaMemPool_t pool_handle,
                            cudaStream_t handle)
{
    CUDA_REQUIRE(pointer);
    *pointer = NULL;
    stream *target;
    memory_pool *pool;
    CUDA_TRY(stream_find(handle, &target));
    if (!pool_handle)
        CUDA_TRY(get_pool(&pool_handle, 0, false));
    CUDA_TRY(find_pool(pool_handle, &pool));
    if (size == 0)
        return cudaSuccess;
    operation next;
    if (target->capture) {
        CUDA_TRY(stream_memory_prepare_node(size, &next));
    } else {
        CUDA_TRY(prepare_allocation((allocation){.size_bytes = size, .pool = pool}, &next));
        pool->used_bytes += size;
        pool->most_used_bytes = larger(pool->most_used_bytes, pool->used_bytes);
    }
    *pointer = next.ranges[0].address;
    return queue_submit(target, &next);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t handle)
{
    RUNTIME_CALL(allocate(pointer, size, NULL, handle));
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t handle)
{
    RUNTIME_CALL(allocate(pointer, size, pool, handle));
}

static cudaError_t run_free(operation *self)
{
    allocation *freed = self->ranges[0].owner;
    if (freed->is_graphs)
        allocation_discard(freed);
    else
        allocation_release(freed);
    return cudaSuccess;
}

cudaError_t stream_memory_prepare_free(void *pointer, bool is_in_graph, operation *next)
{
    allocation *freed;
    CUDA_TRY(allocation_to_free(pointer, false, &freed));
    if (is_in_graph && !freed->is_graphs)
        return REFUSE(cudaErrorInvalidValue, "a graph can free only what a graph has allocated");
    *next = operation_on(OPERATION_FREE, freed);
    next->run = run_free;
    return cudaSuccess;
}

static cudaError_t free_in_order(void *pointer, cudaStream_t handle)
{
    stream *target;
    CUDA_TRY(stream_find(handle, &target));
    if (!pointer)
        return cudaSuccess;
    operation next;
    CUDA_TRY(stream_memory_prepare_free(pointer, target->capture != NULL, &next));
    allocation *freed = next.ranges[0].owner;
    if (!freed->is_graphs)
        freed->freed = call_current()->site;
    if (freed->pool)
        freed->pool->used_bytes -= freed->size_bytes;
    return queue_submit(target, &next);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle)
{
    RUNTIME_CALL(free_in_order(pointer, handle));
}
