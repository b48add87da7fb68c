/* The runtime's objects, and the operations on them that all of its units need. */
#pragma once

#include "backend/backend.h"
#include "base/thread_pool.h"

#include <stdatomic.h>
#include <warpwatch/warpwatch.h>

typedef struct pool_block {
    void *pointer;
    size_t size_bytes;
    bool is_fenced; /* from the back end's allocate_fenced() */
} pool_block;

typedef struct memory_pool {
    pthread_mutex_t lock;
    LIST(pool_block) idle; /* oldest first */
    size_t idle_bytes;
} memory_pool;

enum { MAPPED_BLOCK_BYTES = 128 << 10, STAGING_CHUNKS = 2 };

/* Zeroed is empty, but for the locks. Each part is pinned when it is first needed. */
typedef struct staging {
    pthread_mutex_t lock;
    LIST(void *) idle_blocks;
    LIST(byte_span) pinned; /* what ww_pinned_allocate() has given out */

    pthread_mutex_t copy_lock;
    char *ring; /* holds small uploads until the device has taken them */
    size_t ring_used_bytes;
    char *chunks;
    void *chunk_events[STAGING_CHUNKS];
    thread_pool *copiers;
} staging;

struct ww_device {
    const backend *backend;
    void *state;
    device_info info;
    text fallback_reason;
    memory_pool pool;
    staging staging;
    /* What the vector layer keeps for the device, and frees when the device closes. */
    _Atomic(struct vector_state *) vectors;
    void (*free_vectors)(ww_device *device);
    atomic_int reference_count;
    atomic_int stream_count;
    ww_device *next_open; /* in the list of those that a fork must unlock */
};

struct ww_stream {
    ww_device *device;
    void *handle;
};

struct ww_array {
    ww_device *device;
    ww_type type;
    size_t count;
    void *pointer;
    size_t pooled_bytes;        /* 0 if the memory is not ours */
    ww_array *whole;            /* of a slice */
    atomic_int reference_count; /* the user's, and one for each slice */
    bool is_on_host;
    ww_transfer transfer;
};

static inline size_t array_bytes(const ww_array *array)
{
    return array->count * element_info(array->type)->size_bytes;
}

/* Of what the kernel indexes, when it is given the array as `wanted`. */
static inline size_t array_item_bytes(const ww_array *array, const parameter *wanted)
{
    bool is_void = wanted->type == WW_TYPE_BYTES && wanted->lanes <= 1 && wanted->struct_bytes == 0;
    return is_void ? element_info(array->type)->size_bytes : parameter_item_bytes(wanted);
}

bool arrays_overlap(const ww_array *first, const ww_array *second);

static inline bool array_is_input_only(const ww_array *array)
{
    return array->transfer == WW_TRANSFER_IN || array->transfer == WW_TRANSFER_CONST;
}

/* Refuses such an array. `verb` is what was to be done to it, such as "fill". */
ww_status array_check_change(const ww_array *array, const char *verb);

struct ww_kernel {
    ww_device *device;
    void *function;
    kernel_resources resources;
    kernel_signature signature;
    text warnings;
    struct grid_memory *grid_memory; /* NULL unless the public functions made it */
    /* Whether tiny host arrays should be used across the link: see launch.c. */
    atomic_bool is_brief;
    atomic_int slow_launches;
    atomic_llong launches_before_retry;
};

ww_device *device_retain(ww_device *device);

/* Two handles of one device share its context, and so its memory and streams. */
static inline bool device_is_same(const ww_device *first, const ww_device *second)
{
    return first->backend == second->backend && first->info.index == second->info.index;
}

/* Copies in any direction on the default stream, and waits for the copy. */
ww_status device_copy(ww_device *device, void *target, const void *source, size_t size_bytes);

/* Refuses a stream of another device. */
ww_status stream_check(const ww_stream *stream, const ww_device *device);

/* Waits for the stream, or with NULL for the default one. */
ww_status stream_wait(ww_device *device, const ww_stream *stream);
