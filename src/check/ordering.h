/* Which accesses must come before which: by a thread's own order, by barriers, by warp operations
 * and by fences. Each host thread has a clock that ticks at each of those. */
#pragma once

#include "backend/backend.h"
#include "backend/cpu/launch_abi.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_THREADS = 1024, MOST_WARPS = MOST_THREADS / WARP_THREADS };

/* When an access was made, and by whom. The lowest bits are its keeper's. 0 is before all. */
typedef uint64_t stamp;

enum { STAMP_FREE_BITS = 13, STAMP_WORKER_SHIFT = 23, STAMP_TIME_SHIFT = 33 };

static inline uint32_t stamp_time(stamp made)
{
    return (uint32_t)(made >> STAMP_TIME_SHIFT);
}

static inline unsigned stamp_worker(stamp made)
{
    return (made >> STAMP_WORKER_SHIFT) % (1U << (STAMP_TIME_SHIFT - STAMP_WORKER_SHIFT));
}

static inline unsigned stamp_thread(stamp made)
{
    return (made >> STAMP_FREE_BITS) % MOST_THREADS;
}

typedef struct fence_order fence_order;

/* One host thread's, which runs one block at a time. */
typedef struct ordering {
    unsigned worker;
    uint32_t now;
    uint32_t launch_start;
    uint32_t block_start;
    uint32_t last_barrier;
    uint32_t last_join[MOST_WARPS];      /* of any of the warp's lanes */
    uint32_t last_full_join[MOST_WARPS]; /* of all of them */
    /* Until when each lane knows what each other lane of its warp did. */
    uint32_t known[MOST_WARPS][WARP_THREADS][WARP_THREADS];
    fence_order *fences;
} ordering;

static inline stamp ordering_stamp(const ordering *order, unsigned thread)
{
    return (stamp)order->now << STAMP_TIME_SHIFT | (stamp)order->worker << STAMP_WORKER_SHIFT |
           (stamp)thread << STAMP_FREE_BITS;
}

static inline bool ordering_is_of_block(const ordering *order, stamp made)
{
    return stamp_worker(made) == order->worker && stamp_time(made) >= order->block_start;
}

/* Whether an access of this launch comes before the thread's next one, with no help from fences. */
static inline bool ordering_precedes_in_block(const ordering *order, stamp earlier, unsigned thread)
{
    if (!ordering_is_of_block(order, earlier))
        return false;
    unsigned other = stamp_thread(earlier);
    uint32_t time = stamp_time(earlier);
    if (time < order->last_barrier || other == thread)
        return true;
    unsigned warp = thread / WARP_THREADS;
    return other / WARP_THREADS == warp &&
           (time < order->last_full_join[warp] ||
            time < order->known[warp][thread % WARP_THREADS][other % WARP_THREADS]);
}

enum { MOST_ORDERINGS = 1 << (STAMP_TIME_SHIFT - STAMP_WORKER_SHIFT) };

/* Makes the next of this process's, which its end frees. */
ww_status ordering_create(ordering **order);

/* These two are for all of them, while no block runs. */
void orderings_begin_launch(void);
void orderings_pass_grid_barrier(void);

/* Whether the clock is near its end, which takes minutes at the least. */
bool ordering_is_spent(const ordering *order);

void ordering_begin_block(ordering *order, uint64_t block);
void ordering_pass_barrier(ordering *order);
void ordering_join_lanes(ordering *order, unsigned warp, unsigned lanes);

/* Where a flag lies. Each block has its own shared memory. */
typedef struct flag_place {
    uintptr_t address;
    bool is_shared;
} flag_place;

void fences_note_fence(ordering *order, unsigned thread, cpu_fence_scope scope);

/* Before a write; a strong one is atomic or volatile. Returns whether it is a release, which is
 * then the first access at the clock's time. */
bool fences_release(ordering *order, unsigned thread, flag_place place, bool is_strong);

/* At a read that is atomic or volatile. */
void fences_acquire(ordering *order, unsigned thread, flag_place place);

/* After an atomic changed a word of shared memory. Giving back a lock there needs no fence. */
void fences_note_shared_change(ordering *order, unsigned thread, uintptr_t address, uint32_t before,
                               uint32_t after);

/* Whether the thread last acquired through this address. */
bool fences_is_flag(const ordering *order, unsigned thread, uintptr_t address);

/* Whether a release that the thread has acquired covers the access, or, with `may_be_release`, is
 * that access. */
bool fences_order_before(const ordering *order, stamp earlier, unsigned thread,
                         bool may_be_release);

/* The block that made an access of this launch. */
uint64_t fences_block_of(stamp made);
