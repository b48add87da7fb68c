/* Who last wrote, read and updated each part of an array. An access is kept in cells of 1, 2 or 4
 * bytes, the widest that it fills. Each width and use has a plane of stamps, which takes memory
 * only where it is written. */
#pragma once

#include "check/defect_log.h"
#include "check/ordering.h"

#include <stdatomic.h>

/* Two readers are enough: a writer is at most one of them. */
typedef enum history_use {
    USE_WRITE,
    USE_READ,
    USE_SECOND_READ,
    USE_ATOMIC,
    USE_SECOND_ATOMIC,
    USE_COUNT
} history_use;

/* A width is the logarithm of a cell's bytes. */
enum { WIDEST_CELL = 2, HISTORY_PLANES = (WIDEST_CELL + 1) * USE_COUNT };

typedef _Atomic stamp history_cell;

/* Zeroed but for `size_bytes` is empty. */
typedef struct access_history {
    size_t size_bytes;
    _Atomic unsigned used_planes; /* a bit for each */
    history_cell *_Atomic planes[HISTORY_PLANES];
} access_history;

static inline unsigned history_width(size_t offset_bytes, size_t size_bytes)
{
    return (unsigned)__builtin_ctzl(offset_bytes | size_bytes | 1U << WIDEST_CELL);
}

static inline unsigned history_plane_number(unsigned width, history_use use)
{
    return width * USE_COUNT + use;
}

/* The bits of a use's planes. */
#define HISTORY_PLANES_OF(use) ((1U | 1U << USE_COUNT | 1U << 2 * USE_COUNT) << (use))

/* Gives its memory back. */
void history_clear(access_history *history);

history_cell *history_add_plane(access_history *history, unsigned plane_number);

/* NULL if there is no memory for it. Any thread may call this. */
static inline history_cell *history_plane(access_history *history, unsigned width, history_use use)
{
    unsigned plane_number = history_plane_number(width, use);
    if (history->used_planes >> plane_number & 1)
        return history->planes[plane_number];
    return history_add_plane(history, plane_number);
}

enum { MOST_ACCESS_SITES = 1 << 12 };

/* Numbers for the places in the code that make accesses, small enough to go in a stamp. Zeroed is
 * empty. Site 0 stands for all those that found no room. Any thread may use it. */
typedef struct access_sites {
    _Atomic uint32_t keys[MOST_ACCESS_SITES];
} access_sites;

static inline unsigned access_site_number(access_sites *sites, thread_access access)
{
    enum { MOST_TRIES = 64 };
    uint32_t key = access.code << 2 | access.has_block_scope << 1 | access.is_volatile;
    for (unsigned tries = 0; tries < MOST_TRIES; tries++) {
        unsigned site = (access.code + tries) % MOST_ACCESS_SITES;
        uint32_t held = atomic_load_explicit(&sites->keys[site], memory_order_acquire);
        if (held == 0 && site > 0 && atomic_compare_exchange_strong(&sites->keys[site], &held, key))
            return site;
        if (held == key)
            return site;
    }
    return 0;
}

/* Its `thread` and `kind` are left for the caller. */
static inline thread_access access_at_site(const access_sites *sites, unsigned site)
{
    uint32_t key = sites->keys[site];
    return (thread_access){.code = key >> 2, .is_volatile = key & 1, .has_block_scope = key & 2};
}
