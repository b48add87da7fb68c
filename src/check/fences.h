/* The order that fences give, with a flag, a counter or a lock.
 *
 * A write after a fence is a release, and gets the next number of one sequence. A thread that reads
 * its place atomically or through `volatile` acquires every release up to that number. So each
 * order that a GPU guarantees is seen, and some that only held in this run. */
#ifndef CHECK_FENCES_H
#define CHECK_FENCES_H

#include "backend/cpu/launch_abi.h"
#include "check/ordering.h"

/* Where a flag lies. Each block has its own shared memory. */
typedef struct flag_place {
    uintptr_t address;
    bool is_shared;
} flag_place;

/* For ordering.c. */
ww_status fences_create(ordering *orders, size_t count);
void fences_begin_launch(ordering *orders, size_t count);
void fences_begin_block(ordering *order, uint64_t block);
void fences_pass_barrier(ordering *order);
void fences_join_lanes(ordering *order, unsigned warp);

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
uint64_t fences_block_of(const ordering *order, stamp made);

#endif
