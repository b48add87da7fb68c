/* Device memory kept for reuse. */
#include "runtime/pool.h"

#include "base/units.h"

#include <string.h>
#include <unistd.h>

/* Other libraries in the process need memory too: at most this share of the device lies idle. */
enum { SMALLEST_BYTES = 512, LARGEST_STEP_BYTES = 2 << 20, IDLE_SHARE_DIVISOR = 8 };

enum { EVICTED_AT_ONCE = 64 };

/* Eight sizes to a doubling, so that near sizes share blocks and little is wasted. */
static size_t size_class(size_t size_bytes)
{
    size_t step = SMALLEST_BYTES;
    while (step < LARGEST_STEP_BYTES && step * 16 <= size_bytes)
        step *= 2;
    return round_up(larger(size_bytes, 1), step);
}

/* The caller holds the lock. */
static void remove_idle(memory_pool *pool, size_t first, size_t count)
{
    pool->idle.count -= count;
    if (count > 0 && first < pool->idle.count)
        memmove(pool->idle.items + first, pool->idle.items + first + count,
                (pool->idle.count - first) * sizeof(pool_block));
}

static void *take_idle(memory_pool *pool, const pool_block *wanted)
{
    void *pointer = NULL;
    pthread_mutex_lock(&pool->lock);
    for (size_t i = pool->idle.count; !pointer && i > 0; i--) {
        pool_block *block = &pool->idle.items[i - 1];
        if (block->size_bytes == wanted->size_bytes && block->is_fenced == wanted->is_fenced) {
            pointer = block->pointer;
            remove_idle(pool, i - 1, 1);
            pool->idle_bytes -= wanted->size_bytes;
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return pointer;
}

static ww_status allocate(ww_device *device, pool_block *block)
{
    if (block->is_fenced)
        return device->backend->allocate_fenced(device->state, block->size_bytes, &block->pointer);
    return device->backend->allocate(device->state, block->size_bytes, &block->pointer);
}

static void release(ww_device *device, pool_block block)
{
    if (block.is_fenced)
        device->backend->release_fenced(device->state, block.pointer, block.size_bytes);
    else
        device->backend->release(device->state, block.pointer, block.size_bytes);
}

/* Releases the oldest blocks, outside the lock because a release may wait for the device. */
static void evict(ww_device *device, size_t kept_bytes)
{
    memory_pool *pool = &device->pool;
    pool_block oldest[EVICTED_AT_ONCE];
    size_t count;
    do {
        pthread_mutex_lock(&pool->lock);
        for (count = 0; count < EVICTED_AT_ONCE && pool->idle_bytes > kept_bytes; count++) {
            oldest[count] = pool->idle.items[count];
            pool->idle_bytes -= oldest[count].size_bytes;
        }
        remove_idle(pool, 0, count);
        pthread_mutex_unlock(&pool->lock);
        for (size_t i = 0; i < count; i++)
            release(device, oldest[i]);
    } while (count == EVICTED_AT_ONCE);
}

static ww_status fail_to_allocate(ww_device *device, size_t size_bytes)
{
    size_t free_bytes = 0;
    WW_TRY(device->backend->free_memory(device->state, &free_bytes));
    return FAIL(WW_ERROR_MEMORY, "too little memory: %s is needed, and %s has %s free",
                units_bytes((double)size_bytes).text, device->info.name,
                units_bytes((double)free_bytes).text);
}

ww_status pool_take(ww_device *device, pool_block *block)
{
    if (block->size_bytes > device->info.memory_bytes)
        return fail_to_allocate(device, block->size_bytes);
    block->size_bytes = size_class(block->size_bytes);
    if (block->is_fenced)
        block->size_bytes = round_up(block->size_bytes, (size_t)getpagesize());
    block->pointer = take_idle(&device->pool, block);
    if (block->pointer)
        return WW_OK;
    ww_status status = allocate(device, block);
    if (status == WW_ERROR_MEMORY) {
        pool_drain(device);
        status = allocate(device, block);
    }
    return status == WW_ERROR_MEMORY ? fail_to_allocate(device, block->size_bytes) : status;
}

void pool_give(ww_device *device, pool_block block)
{
    /* The next owner's work follows this one's only if there is a single stream. */
    if (device->stream_count > 0)
        device->backend->synchronize(device->state);

    memory_pool *pool = &device->pool;
    size_t limit_bytes = device->info.memory_bytes / IDLE_SHARE_DIVISOR;
    pthread_mutex_lock(&pool->lock);
    bool is_kept = block.size_bytes <= limit_bytes && LIST_PUSH(&pool->idle, block) == WW_OK;
    pool->idle_bytes += is_kept ? block.size_bytes : 0;
    bool is_overfull = pool->idle_bytes > limit_bytes;
    pthread_mutex_unlock(&pool->lock);
    if (!is_kept)
        release(device, block);
    if (is_overfull)
        evict(device, limit_bytes);
}

void pool_drain(ww_device *device)
{
    evict(device, 0);
}
