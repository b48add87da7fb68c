/* Pinned host memory: the user's, the blocks that carry tiny arrays, and that through which
 * pageable memory is copied. The driver stages it with one thread, several times slower than the
 * link. */
#include "runtime/staging.h"

#include "base/streaming.h"

#include <string.h>

enum {
    SMALL_BYTES = 64 << 10,
    RING_BYTES = 1 << 20,
    RING_STEP_BYTES = 256,
    CHUNK_BYTES = 4 << 20,
    PART_BYTES = 256 << 10 /* one thread's share of a chunk */
};

void staging_create(ww_device *device)
{
    pthread_mutex_init(&device->staging.lock, NULL);
    pthread_mutex_init(&device->staging.copy_lock, NULL);
}

void staging_free(ww_device *device)
{
    staging *pins = &device->staging;
    const backend *calls = device->backend;
    for (size_t i = 0; i < pins->idle_blocks.count; i++)
        calls->release_pinned(device->state, pins->idle_blocks.items[i]);
    for (size_t i = 0; i < STAGING_CHUNKS && pins->chunk_events[i]; i++)
        calls->event_destroy(device->state, pins->chunk_events[i]);
    if (pins->ring)
        calls->release_pinned(device->state, pins->ring);
    if (pins->chunks)
        calls->release_pinned(device->state, pins->chunks);
    thread_pool_free(pins->copiers);
    free(pins->idle_blocks.items);
    free(pins->pinned.items);
    pthread_mutex_destroy(&pins->lock);
    pthread_mutex_destroy(&pins->copy_lock);
}

ww_status ww_pinned_allocate(ww_device *device, size_t size_bytes, void **memory)
{
    REQUIRE(device);
    REQUIRE(memory);
    WW_TRY(device->backend->allocate_pinned(device->state, larger(size_bytes, 1), memory));
    device_retain(device);
    staging *pins = &device->staging;
    pthread_mutex_lock(&pins->lock);
    ww_status status = LIST_PUSH(&pins->pinned, ((byte_span){*memory, size_bytes}));
    pthread_mutex_unlock(&pins->lock);
    if (status != WW_OK)
        ww_pinned_free(device, *memory);
    return status;
}

void ww_pinned_free(ww_device *device, void *memory)
{
    if (!memory)
        return;
    staging *pins = &device->staging;
    pthread_mutex_lock(&pins->lock);
    for (size_t i = 0; i < pins->pinned.count; i++)
        if (pins->pinned.items[i].data == memory)
            pins->pinned.items[i] = pins->pinned.items[--pins->pinned.count];
    pthread_mutex_unlock(&pins->lock);
    device->backend->release_pinned(device->state, memory);
    ww_device_close(device);
}

bool host_memory_is_pinned(ww_device *device, const void *memory, size_t size_bytes)
{
    bool is_pinned = false;
    staging *pins = &device->staging;
    pthread_mutex_lock(&pins->lock);
    for (size_t i = 0; !is_pinned && i < pins->pinned.count; i++) {
        byte_span pinned = pins->pinned.items[i];
        uintptr_t offset = (uintptr_t)memory - (uintptr_t)pinned.data;
        is_pinned = offset <= pinned.size && size_bytes <= pinned.size - offset;
    }
    pthread_mutex_unlock(&pins->lock);
    return is_pinned;
}

ww_status mapped_take(ww_device *device, void **block)
{
    staging *pins = &device->staging;
    pthread_mutex_lock(&pins->lock);
    size_t *count = &pins->idle_blocks.count;
    *block = *count > 0 ? pins->idle_blocks.items[--*count] : NULL;
    pthread_mutex_unlock(&pins->lock);
    if (*block)
        return WW_OK;
    return device->backend->allocate_pinned(device->state, MAPPED_BLOCK_BYTES, block);
}

void mapped_give(ww_device *device, void *block)
{
    staging *pins = &device->staging;
    pthread_mutex_lock(&pins->lock);
    bool is_kept = LIST_PUSH(&pins->idle_blocks, block) == WW_OK;
    pthread_mutex_unlock(&pins->lock);
    if (!is_kept)
        device->backend->release_pinned(device->state, block);
}

static ww_status pin_once(ww_device *device, size_t size_bytes, char **memory)
{
    void *pinned = *memory;
    if (!pinned)
        WW_TRY(device->backend->allocate_pinned(device->state, size_bytes, &pinned));
    *memory = pinned;
    return WW_OK;
}

/* Waits only when the ring comes round. */
static ww_status upload_small(ww_device *device, char *target, const char *source,
                              size_t size_bytes)
{
    staging *pins = &device->staging;
    WW_TRY(pin_once(device, RING_BYTES, &pins->ring));
    if (pins->ring_used_bytes + size_bytes > RING_BYTES) {
        WW_TRY(stream_wait(device, NULL));
        pins->ring_used_bytes = 0;
    }
    char *slot = pins->ring + pins->ring_used_bytes;
    pins->ring_used_bytes += round_up(size_bytes, RING_STEP_BYTES);
    memcpy(slot, source, size_bytes);
    return device->backend->copy(device->state, target, slot, size_bytes, NULL);
}

static ww_status prepare_chunks(ww_device *device)
{
    staging *pins = &device->staging;
    for (size_t i = 0; i < STAGING_CHUNKS; i++)
        if (!pins->chunk_events[i])
            WW_TRY(device->backend->event_create(device->state, &pins->chunk_events[i]));
    if (!pins->copiers)
        WW_TRY(thread_pool_create(&pins->copiers));
    return pin_once(device, (size_t)STAGING_CHUNKS * CHUNK_BYTES, &pins->chunks);
}

/* One piece of a large copy, and the chunk that it goes through. */
typedef struct piece {
    size_t offset_bytes;
    size_t size_bytes;
    char *chunk;
    void *event; /* the device is done with the chunk */
} piece;

static piece piece_at(const staging *pins, size_t index, size_t total_bytes)
{
    size_t offset_bytes = index * CHUNK_BYTES;
    size_t slot = index % STAGING_CHUNKS;
    return (piece){offset_bytes, smaller(CHUNK_BYTES, total_bytes - offset_bytes),
                   pins->chunks + slot * CHUNK_BYTES, pins->chunk_events[slot]};
}

static ww_status queue_piece(ww_device *device, piece part, void *target, const void *source)
{
    WW_TRY(device->backend->copy(device->state, target, source, part.size_bytes, NULL));
    return device->backend->event_record(device->state, part.event, NULL);
}

static ww_status upload_large(ww_device *device, char *target, const char *source,
                              size_t size_bytes)
{
    staging *pins = &device->staging;
    WW_TRY(prepare_chunks(device));
    for (size_t i = 0; i < divide_up(size_bytes, CHUNK_BYTES); i++) {
        piece part = piece_at(pins, i, size_bytes);
        WW_TRY(device->backend->event_wait(device->state, part.event));
        thread_pool_copy(pins->copiers, streaming_copy, part.chunk, source + part.offset_bytes,
                         part.size_bytes, PART_BYTES);
        WW_TRY(queue_piece(device, part, target + part.offset_bytes, part.chunk));
    }
    return WW_OK;
}

static ww_status download_large(ww_device *device, char *target, const char *source,
                                size_t size_bytes)
{
    staging *pins = &device->staging;
    WW_TRY(prepare_chunks(device));
    size_t count = divide_up(size_bytes, CHUNK_BYTES);
    size_t queued = 0;
    for (size_t i = 0; i < count; i++) {
        for (; queued < smaller(count, i + STAGING_CHUNKS); queued++) {
            piece ahead = piece_at(pins, queued, size_bytes);
            WW_TRY(queue_piece(device, ahead, ahead.chunk, source + ahead.offset_bytes));
        }
        piece part = piece_at(pins, i, size_bytes);
        WW_TRY(device->backend->event_wait(device->state, part.event));
        thread_pool_copy(pins->copiers, streaming_copy, target + part.offset_bytes, part.chunk,
                         part.size_bytes, PART_BYTES);
    }
    return WW_OK;
}

typedef ww_status (*copier)(ww_device *device, char *target, const char *source, size_t size_bytes);

static ww_status copy_alone(copier copy, ww_device *device, void *target, const void *source,
                            size_t size_bytes)
{
    pthread_mutex_lock(&device->staging.copy_lock);
    ww_status status = copy(device, target, source, size_bytes);
    pthread_mutex_unlock(&device->staging.copy_lock);
    return status;
}

static bool is_worth_staging(ww_device *device, const void *memory, size_t size_bytes)
{
    return size_bytes > 0 && (size_bytes <= SMALL_BYTES || size_bytes >= CHUNK_BYTES) &&
           device->backend->is_pageable && device->backend->is_pageable(device->state, memory);
}

ww_status staging_upload(ww_device *device, void *target, const void *source, size_t size_bytes)
{
    if (!is_worth_staging(device, source, size_bytes))
        return device_copy(device, target, source, size_bytes);
    return copy_alone(size_bytes <= SMALL_BYTES ? upload_small : upload_large, device, target,
                      source, size_bytes);
}

ww_status staging_download(ww_device *device, void *target, const void *source, size_t size_bytes)
{
    if (!is_worth_staging(device, target, size_bytes))
        return device_copy(device, target, source, size_bytes);
    /* For so little, the driver's own staging ends sooner than a copy and a wait of ours. */
    if (size_bytes <= SMALL_BYTES)
        return device->backend->download(device->state, target, source, size_bytes);
    return copy_alone(download_large, device, target, source, size_bytes);
}
