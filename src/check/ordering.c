/* The order of a launch's accesses, by barriers, warp operations and fences.
 *
 * A write after a fence is a release, and gets the next number of one sequence. A thread that reads
 * its place atomically or through `volatile` acquires every release up to that number. So each
 * order that a GPU guarantees is seen, and some that only held in this run. */
#include "check/ordering.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* A thread's later atomics still pass its last release on, but are not each kept. */
enum { SCOPES = 2, RELEASES_AFTER_A_FENCE = 4, PLACE_BITS = 16 };

/* The times before which a fence covers the accesses of its thread, its warp and its block. */
typedef struct reach {
    uint32_t thread;
    uint32_t warp;
    uint32_t block;
} reach;

/* Both kinds of record start with their time. */
typedef struct release {
    uint32_t time;
    uint32_t serial;
    uint32_t block_start;
    uint32_t thread;
    reach reaches[SCOPES];
} release;

typedef struct block_record {
    uint32_t time;
    uint64_t block;
} block_record;

typedef struct thread_fences {
    reach reaches[SCOPES];
    uint32_t acquired;
    uintptr_t acquired_through;
    bool has_acquired_in_block;
    bool has_just_fenced;
    uint32_t counted_fence;
    uint32_t release_count; /* since that fence */
    uint32_t last_release;
    uintptr_t lock_address;
    uint32_t unlocked_value;
} thread_fences;

typedef struct knowledge {
    uint32_t fenced[SCOPES];
    uint32_t acquired;
} knowledge;

/* What any thread of a warp or a block has done becomes common to them when they next meet. */
typedef struct group_fences {
    knowledge latest;
    knowledge common;
} group_fences;

typedef struct launch_fences {
    size_t order_count;
    ordering *orders[MOST_ORDERINGS];
    _Atomic uint32_t release_count;
    /* The latest release at each place. Places that share an entry only acquire too much. */
    _Atomic uint32_t latest[1 << PLACE_BITS];
} launch_fences;

static launch_fences launch;

struct fence_order {
    pthread_mutex_t lock; /* for the two lists, which other host threads search */
    LIST(release) releases;
    LIST(block_record) blocks;

    /* Of the block in hand. */
    bool is_used;
    group_fences block;
    group_fences warps[MOST_WARPS];
    thread_fences threads[MOST_THREADS];
};

ww_status ordering_create(ordering **order)
{
    if (launch.order_count == MOST_ORDERINGS)
        return FAIL(WW_ERROR_UNSUPPORTED, "the checker runs at most %d blocks at once",
                    MOST_ORDERINGS);
    ordering *made = calloc(1, sizeof *made);
    if (!made || !(made->fences = calloc(1, sizeof *made->fences))) {
        free(made);
        return FAIL_MEMORY();
    }
    pthread_mutex_init(&made->fences->lock, NULL);
    made->worker = (unsigned)launch.order_count;
    *order = launch.orders[launch.order_count++] = made;
    return WW_OK;
}

void orderings_pass_grid_barrier(void)
{
    uint32_t latest = 0;
    for (size_t i = 0; i < launch.order_count; i++)
        latest = larger(latest, launch.orders[i]->now);
    for (size_t i = 0; i < launch.order_count; i++)
        launch.orders[i]->now = launch.orders[i]->launch_start = latest + 1;
}

void orderings_begin_launch(void)
{
    orderings_pass_grid_barrier();
    for (size_t i = 0; i < launch.order_count; i++)
        launch.orders[i]->fences->releases.count = launch.orders[i]->fences->blocks.count = 0;
    if (atomic_exchange(&launch.release_count, 0) > 0)
        for (size_t i = 0; i < COUNT_OF(launch.latest); i++)
            atomic_init(&launch.latest[i], 0);
}

bool ordering_is_spent(const ordering *order)
{
    enum { MARGIN = 1 << 24 };
    return order->now > stamp_time(UINT64_MAX) - MARGIN;
}

void ordering_begin_block(ordering *order, uint64_t block)
{
    order->block_start = order->last_barrier = ++order->now;
    fence_order *fences = order->fences;
    pthread_mutex_lock(&fences->lock);
    if (LIST_PUSH(&fences->blocks, ((block_record){order->now, block})) != WW_OK)
        abort();
    pthread_mutex_unlock(&fences->lock);
    if (!fences->is_used)
        return;
    fences->is_used = false;
    fences->block = (group_fences){0};
    memset(fences->warps, 0, sizeof fences->warps);
    memset(fences->threads, 0, sizeof fences->threads);
}

void ordering_pass_barrier(ordering *order)
{
    order->last_barrier = ++order->now;
    order->fences->block.common = order->fences->block.latest;
}

void ordering_join_lanes(ordering *order, unsigned warp, unsigned lanes)
{
    order->last_join[warp] = ++order->now;
    order->fences->warps[warp].common = order->fences->warps[warp].latest;
    if (lanes == UINT32_MAX) {
        order->last_full_join[warp] = order->now;
        return;
    }
    uint32_t(*known)[WARP_THREADS] = order->known[warp];
    uint32_t joined[WARP_THREADS] = {0};
    for (unsigned lane = 0; lane < WARP_THREADS; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        known[lane][lane] = order->now;
        for (unsigned other = 0; other < WARP_THREADS; other++)
            joined[other] = larger(joined[other], known[lane][other]);
    }
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        if (lanes >> lane & 1)
            memcpy(known[lane], joined, sizeof joined);
}

/* A fence also covers what its thread has come to know, at meetings or through shared memory. */
void fences_note_fence(ordering *order, unsigned thread, cpu_fence_scope scope)
{
    fence_order *fences = order->fences;
    thread_fences *self = &fences->threads[thread];
    unsigned warp = thread / WARP_THREADS;
    uint32_t now = ++order->now;
    fences->is_used = self->has_just_fenced = true;
    for (size_t covered = 0; covered <= scope; covered++) {
        self->reaches[covered] = (reach){now, order->last_join[warp],
                                         self->has_acquired_in_block ? now : order->last_barrier};
        fences->warps[warp].latest.fenced[covered] = fences->block.latest.fenced[covered] = now;
    }
}

static _Atomic uint32_t *latest_at(const ordering *order, flag_place place)
{
    uint64_t owner = (uint64_t)order->block_start << STAMP_TIME_SHIFT;
    uint64_t key = place.address / sizeof(uint32_t) + (place.is_shared ? owner : 0);
    return &launch.latest[key * 0x9e3779b97f4a7c15 >> (64 - PLACE_BITS)];
}

static void publish(const ordering *order, flag_place place, uint32_t serial)
{
    _Atomic uint32_t *latest = latest_at(order, place);
    uint32_t seen = *latest;
    while (seen < serial && !atomic_compare_exchange_weak(latest, &seen, serial))
        continue;
}

static void keep_release(ordering *order, release *made)
{
    fence_order *fences = order->fences;
    made->time = ++order->now;
    pthread_mutex_lock(&fences->lock);
    made->serial = ++launch.release_count;
    if (LIST_PUSH(&fences->releases, *made) != WW_OK)
        abort();
    pthread_mutex_unlock(&fences->lock);
}

/* A plain store sets a flag only if it is the first write after the thread's own fence. */
bool fences_release(ordering *order, unsigned thread, flag_place place, bool is_strong)
{
    fence_order *fences = order->fences;
    thread_fences *self = &fences->threads[thread];
    if (!fences->is_used || !(is_strong || self->has_just_fenced))
        return false;
    self->has_just_fenced = false;
    release made = {.block_start = order->block_start, .thread = thread};
    const knowledge *of_warp = &fences->warps[thread / WARP_THREADS].common;
    for (size_t scope = 0; scope < SCOPES; scope++) {
        reach own = self->reaches[scope];
        made.reaches[scope] = (reach){own.thread, larger(own.warp, of_warp->fenced[scope]),
                                      larger(own.block, fences->block.common.fenced[scope])};
    }
    uint32_t fence = larger(
        self->reaches[CPU_FENCE_BLOCK].thread,
        larger(of_warp->fenced[CPU_FENCE_BLOCK], fences->block.common.fenced[CPU_FENCE_BLOCK]));
    if (fence == 0)
        return false;
    self->release_count = fence == self->counted_fence ? self->release_count + 1 : 1;
    self->counted_fence = fence;
    bool is_kept = self->release_count <= RELEASES_AFTER_A_FENCE;
    if (is_kept) {
        keep_release(order, &made);
        self->last_release = made.serial;
    }
    publish(order, place, self->last_release);
    return is_kept;
}

void fences_acquire(ordering *order, unsigned thread, flag_place place)
{
    fence_order *fences = order->fences;
    uint32_t serial = launch.release_count > 0 ? *latest_at(order, place) : 0;
    if (serial == 0)
        return;
    thread_fences *self = &fences->threads[thread];
    knowledge *of_warp = &fences->warps[thread / WARP_THREADS].latest;
    fences->is_used = true;
    self->acquired_through = place.address;
    self->has_acquired_in_block |= place.is_shared;
    self->acquired = larger(self->acquired, serial);
    of_warp->acquired = larger(of_warp->acquired, serial);
    fences->block.latest.acquired = larger(fences->block.latest.acquired, serial);
}

/* A multiprocessor does a thread's accesses to shared memory in their order. */
void fences_note_shared_change(ordering *order, unsigned thread, uintptr_t address, uint32_t before,
                               uint32_t after)
{
    thread_fences *self = &order->fences->threads[thread];
    order->fences->is_used = true;
    if (self->lock_address == address && self->unlocked_value == after) {
        fences_note_fence(order, thread, CPU_FENCE_BLOCK);
        fences_release(order, thread, (flag_place){address, true}, true);
        self->lock_address = 0;
    } else if (self->lock_address == 0) {
        self->lock_address = address;
        self->unlocked_value = before;
    }
}

bool fences_is_flag(const ordering *order, unsigned thread, uintptr_t address)
{
    return order->fences->threads[thread].acquired_through == address;
}

/* How many of the records are from before `time`. */
static size_t count_before(const void *records, size_t count, size_t record_bytes, uint32_t time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uint32_t *)((const char *)records + middle * record_bytes) < time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static bool covers(const release *made, cpu_fence_scope scope, stamp earlier)
{
    reach covered = made->reaches[scope];
    unsigned thread = stamp_thread(earlier);
    uint32_t time = stamp_time(earlier);
    return time < covered.block ||
           (thread / WARP_THREADS == made->thread / WARP_THREADS && time < covered.warp) ||
           (thread == made->thread && time < covered.thread);
}

bool fences_order_before(const ordering *order, stamp earlier, unsigned thread, bool may_be_release)
{
    const fence_order *own = order->fences;
    if (!own->is_used)
        return false;
    uint32_t acquired = larger(
        own->threads[thread].acquired,
        larger(own->warps[thread / WARP_THREADS].common.acquired, own->block.common.acquired));
    cpu_fence_scope scope =
        ordering_is_of_block(order, earlier) ? CPU_FENCE_BLOCK : CPU_FENCE_DEVICE;
    uint32_t time = stamp_time(earlier);
    fence_order *other = launch.orders[stamp_worker(earlier)]->fences;
    bool is_ordered = false;
    pthread_mutex_lock(&other->lock);
    size_t i = count_before(other->releases.items, other->releases.count, sizeof(release), time);
    for (; !is_ordered && i < other->releases.count; i++) {
        const release *made = &other->releases.items[i];
        if (made->block_start > time || made->serial > acquired)
            break;
        bool is_itself = made->time == time && made->thread == stamp_thread(earlier);
        is_ordered = covers(made, scope, earlier) || (is_itself && may_be_release);
    }
    pthread_mutex_unlock(&other->lock);
    return is_ordered;
}

uint64_t fences_block_of(stamp made)
{
    fence_order *other = launch.orders[stamp_worker(made)]->fences;
    pthread_mutex_lock(&other->lock);
    size_t begun = count_before(other->blocks.items, other->blocks.count, sizeof(block_record),
                                stamp_time(made) + 1);
    uint64_t block = other->blocks.items[begun - 1].block;
    pthread_mutex_unlock(&other->lock);
    return block;
}
