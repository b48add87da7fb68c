/* Numbers for the places in the code that make accesses, small enough to go in a stamp. */
#pragma once

#include "check/defect_log.h"

#include <stdatomic.h>

enum { MOST_ACCESS_SITES = 1 << 12 };

/* Zeroed is empty. Site 0 stands for all those that found no room. Any thread may use it. */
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
