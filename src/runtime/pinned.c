/* Pinned host memory: the user's, and the blocks that carry tiny arrays and results. */
#include "runtime/runtime.h"

ww_status ww_pinned_allocate(ww_device *device, size_t size_bytes, void **memory)
{
    REQUIRE(device);
    REQUIRE(memory);
    WW_TRY(device->backend->allocate_pinned(device->state, larger(size_bytes, 1), memory));
    device_retain(device);
    staging *stage = &device->staging;
    pthread_mutex_lock(&stage->lock);
    ww_status status = LIST_PUSH(&stage->pinned, ((byte_span){*memory, size_bytes}));
    pthread_mutex_unlock(&stage->lock);
    if (status != WW_OK)
        ww_pinned_free(device, *memory);
    return status;
}

void ww_pinned_free(ww_device *device, void *memory)
{
    if (!memory)
        return;
    staging *stage = &device->staging;
    pthread_mutex_lock(&stage->lock);
    for (size_t i = 0; i < stage->pinned.count; i++)
        if (stage->pinned.items[i].data == memory)
            stage->pinned.items[i] = stage->pinned.items[--stage->pinned.count];
    pthread_mutex_unlock(&stage->lock);
    device->backend->release_pinned(device->state, memory);
    ww_device_close(device);
}

bool host_memory_is_pinned(ww_device *device, const void *memory, size_t size_bytes)
{
    bool is_pinned = false;
    staging *stage = &device->staging;
    pthread_mutex_lock(&stage->lock);
    for (size_t i = 0; !is_pinned && i < stage->pinned.count; i++) {
        byte_span pinned = stage->pinned.items[i];
        uintptr_t offset = (uintptr_t)memory - (uintptr_t)pinned.data;
        is_pinned = offset <= pinned.size && size_bytes <= pinned.size - offset;
    }
    pthread_mutex_unlock(&stage->lock);
    return is_pinned;
}

ww_status mapped_take(ww_device *device, void **block)
{
    staging *stage = &device->staging;
    pthread_mutex_lock(&stage->lock);
    size_t *count = &stage->idle_blocks.count;
    *block = *count > 0 ? stage->idle_blocks.items[--*count] : NULL;
    pthread_mutex_unlock(&stage->lock);
    if (*block)
        return WW_OK;
    return device->backend->allocate_pinned(device->state, MAPPED_BLOCK_BYTES, block);
}

void mapped_give(ww_device *device, void *block)
{
    staging *stage = &device->staging;
    pthread_mutex_lock(&stage->lock);
    bool is_kept = LIST_PUSH(&stage->idle_blocks, block) == WW_OK;
    pthread_mutex_unlock(&stage->lock);
    if (!is_kept)
        device->backend->release_pinned(device->state, block);
}
