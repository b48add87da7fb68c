/* Copies of pageable host memory, through pinned memory of our own. The driver stages them with one
 * thread, which is several times slower than the link. */
#include "base/streaming.h"
#include "runtime/runtime.h"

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
    staging *stage = &device->staging;
    const backend *calls = device->backend;
    for (size_t i = 0; i < stage->idle_blocks.count; i++)
        calls->release_pinned(device->state, stage->idle_blocks.items[i]);
    for (size_t i = 0; i < STAGING_CHUNKS && stage->chunk_events[i]; i++)
        calls->event_destroy(device->state, stage->chunk_events[i]);
    if (stage->ring)
        calls->release_pinned(device->state, stage->ring);
    if (stage->chunks)
        calls->release_pinned(device->state, stage->chunks);
    thread_pool_free(stage->copiers);
    free(stage->idle_blocks.items);
    free(stage->pinned.items);
    pthread_mutex_destroy(&stage->lock);
    pthread_mutex_destroy(&stage->copy_lock);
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
    staging *stage = &device->staging;
    WW_TRY(pin_once(device, RING_BYTES, &stage->ring));
    if (stage->ring_used_bytes + size_bytes > RING_BYTES) {
        WW_TRY(stream_wait(device, NULL));
        stage->ring_used_bytes = 0;
    }
    char *slot = stage->ring + stage->ring_used_bytes;
    stage->ring_used_bytes += round_up(size_bytes, RING_STEP_BYTES);
    memcpy(slot, source, size_bytes);
    return device->backend->copy(device->state, target, slot, size_bytes, NULL);
}

static ww_status prepare_chunks(ww_device *device)
{
    staging *stage = &device->staging;
    for (size_t i = 0; i < STAGING_CHUNKS; i++)
        if (!stage->chunk_events[i])
            WW_TRY(device->backend->event_create(device->state, &stage->chunk_events[i]));
    if (!stage->copiers)
        WW_TRY(thread_pool_create(&stage->copiers));
    return pin_once(device, (size_t)STAGING_CHUNKS * CHUNK_BYTES, &stage->chunks);
}

/* One piece of a large copy, and the chunk that it goes through. */
typedef struct piece {
    size_t offset_bytes;
    size_t size_bytes;
    char *chunk;
    void *event; /* the device is done with the chunk */
} piece;

static piece piece_at(const staging *stage, size_t index, size_t total_bytes)
{
    size_t offset_bytes = index * CHUNK_BYTES;
    size_t slot = index % STAGING_CHUNKS;
    return (piece){offset_bytes, smaller(CHUNK_BYTES, total_bytes - offset_bytes),
                   stage->chunks + slot * CHUNK_BYTES, stage->chunk_events[slot]};
}

static ww_status queue_piece(ww_device *device, piece part, void *target, const void *source)
{
    WW_TRY(device->backend->copy(device->state, target, source, part.size_bytes, NULL));
    return device->backend->event_record(device->state, part.event, NULL);
}

static ww_status upload_large(ww_device *device, char *target, const char *source,
                              size_t size_bytes)
{
    staging *stage = &device->staging;
    WW_TRY(prepare_chunks(device));
    for (size_t i = 0; i < divide_up(size_bytes, CHUNK_BYTES); i++) {
        piece part = piece_at(stage, i, size_bytes);
        WW_TRY(device->backend->event_wait(device->state, part.event));
        thread_pool_copy(stage->copiers, streaming_copy, part.chunk, source + part.offset_bytes,
                         part.size_bytes, PART_BYTES);
        WW_TRY(queue_piece(device, part, target + part.offset_bytes, part.chunk));
    }
    return WW_OK;
}

static ww_status download_large(ww_device *device, char *target, const char *source,
                                size_t size_bytes)
{
    staging *stage = &device->staging;
    WW_TRY(prepare_chunks(device));
    size_t count = divide_up(size_bytes, CHUNK_BYTES);
    size_t queued = 0;
    for (size_t i = 0; i < count; i++) {
        for (; queued < smaller(count, i + STAGING_CHUNKS); queued++) {
            piece ahead = piece_at(stage, queued, size_bytes);
            WW_TRY(queue_piece(device, ahead, ahead.chunk, source + ahead.offset_bytes));
        }
        piece part = piece_at(stage, i, size_bytes);
        WW_TRY(device->backend->event_wait(device->state, part.event));
        thread_pool_copy(stage->copiers, streaming_copy, target + part.offset_bytes, part.chunk,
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
