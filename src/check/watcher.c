/* Watching a block: each access against its array's bounds, and each barrier and warp operation
 * against the threads that should take part. */
#include "check/watcher.h"

#include <sys/mman.h>
#include <unistd.h>

enum { STEPS_BETWEEN_CLOCKS = 4096 };

void watcher_report(const watcher *seer, defect found)
{
    found.launch = seer->launch->index;
    found.block = seer->block;
    board_add(seer->launch->board, &found);
}

/* One less than the return address is within the call. */
static uint32_t code_of(const watcher *seer, void *const *frame)
{
    return (uint32_t)((uintptr_t)frame[1] - seer->launch->module->image_start - 1);
}

static thread_state *enter(watcher *seer)
{
    shadow_settle(seer);
    if (seer->steps_to_clock-- == 0) {
        seer->steps_to_clock = STEPS_BETWEEN_CLOCKS;
        seer->is_out_of_time = ww_host_time_ns() > seer->deadline_ns;
        if (seer->is_out_of_time)
            fibers_end_block(seer->fibers);
    }
    return &seer->threads[fibers_current(seer->fibers)];
}

static _Noreturn void stop_thread(watcher *seer)
{
    seer->threads[fibers_current(seer->fibers)].doing = THREAD_STOPPED;
    fibers_end_thread(seer->fibers);
}

/* Returns whether the access is sound. One that the host could not survive ends the thread. */
static bool check_bounds(watcher *seer, const region *array, uintptr_t position, size_t size,
                         party who)
{
    bool may_be_unaligned = size & CPU_ANY_ALIGNMENT;
    size &= ~CPU_ANY_ALIGNMENT;
    size_t offset = position - array->start;
    bool is_inside = offset <= array->size_bytes && size <= array->size_bytes - offset;
    /* A struct of two doubles is one access too, but needs only their alignment. */
    bool may_be_pair = seer->launch->board->signatures[seer->launch->index].members.has_structs &&
                       (array->item_bytes == 0 || array->item_bytes >= sizeof(double));
    bool is_aligned =
        may_be_unaligned || position % (may_be_pair ? smaller(size, sizeof(double)) : size) == 0;
    if (is_inside && is_aligned)
        return true;
    watcher_report(seer,
                   (defect){is_inside ? DEFECT_MISALIGNED : DEFECT_OUT_OF_BOUNDS, .array = *array,
                            .first = who, .offset_bytes = (int64_t)offset, .access_bytes = size});
    bool is_harmless = array->space != SPACE_VARIABLE && array->space != SPACE_NONE &&
                       size < HARMLESS_BYTES && region_distance(array, position) < HARMLESS_BYTES;
    if (array->space == SPACE_GLOBAL && !is_harmless)
        is_harmless = global_memory_open(position, size);
    if (!is_aligned || !is_harmless)
        stop_thread(seer);
    return false;
}

static void touch_global(watcher *seer, const region *array, uintptr_t address, size_t size,
                         party who)
{
    if (check_bounds(seer, array, address, size, who) && seer->logs_traffic &&
        who.thread < WARP_THREADS)
        traffic_touch(seer, array, address, size & ~CPU_ANY_ALIGNMENT, who);
}

static bool is_mapped(uintptr_t address)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return msync((void *)(address - address % page_bytes), 1, MS_ASYNC) == 0;
}

/* Nothing that the kernel was given is here. An index of 32 bits reaches only so far. */
static void touch_elsewhere(watcher *seer, uintptr_t address, size_t size, party who)
{
    static const region nowhere = {.space = SPACE_NONE};
    const module_memory *module = seer->launch->module;
    if (module->uses_heap && is_mapped(address))
        return;
    uintptr_t position = address - seer->shared_start;
    const region *shared = region_nearest(&module->shared, position);
    const region *declared = region_nearest(&module->variables, address);
    size_t from_shared = shared ? region_distance(shared, position) : SIZE_MAX;
    size_t from_variable = declared ? region_distance(declared, address) : SIZE_MAX;
    if (smaller(from_shared, from_variable) > (size_t)UINT32_MAX * WIDEST_ACCESS_BYTES)
        check_bounds(seer, &nowhere, address, size, who);
    else if (from_shared < from_variable)
        check_bounds(seer, shared, position, size, who);
    else
        check_bounds(seer, declared, address, size, who);
}

/* String literals and the static variables of functions are in the image too. */
static void touch_image(watcher *seer, uintptr_t address, size_t size, party who)
{
    enum { NEAR_BYTES = 1024 };
    const module_memory *module = seer->launch->module;
    const region *declared = region_nearest(&module->variables, address);
    size_t distance = declared ? region_distance(declared, address) : SIZE_MAX;
    bool is_stray = distance > 0 && distance <= NEAR_BYTES &&
                    region_distance(region_nearest(&module->objects, address), address) > 0;
    if (distance == 0 || is_stray)
        check_bounds(seer, declared, address, size, who);
}

/* Returns whether the address is the kernel's own concern, not the prelude's. */
static bool touch(watcher *seer, uintptr_t address, size_t size, party who)
{
    const module_memory *module = seer->launch->module;
    uintptr_t position = address - seer->shared_start;
    const region *array = global_memory_find(seer->launch->global, address);
    /* Shared memory may lie just beyond the reservation. */
    size_t distance = array ? region_distance(array, address) : 0;
    if (array && distance <= smaller(position, -position) &&
        distance <= smaller(address - module->image_start, module->image_start - address)) {
        touch_global(seer, array, address, size, who);
    } else if (position < module->arrays_bytes &&
               (array = region_nearest(&module->shared, position))) {
        if (check_bounds(seer, array, position, size, who))
            shadow_touch(seer, array, position - array->start, size & ~CPU_ANY_ALIGNMENT, who);
    } else if (position + module->lead_bytes < module->lead_bytes + module->thread_bytes) {
        return false;
    } else if (address - module->image_start < module->image_bytes) {
        touch_image(seer, address, size, who);
    } else {
        touch_elsewhere(seer, address, size, who);
    }
    return true;
}

static void on_access(void *host, const void *address, unsigned long size, cpu_access kind,
                      void *frame)
{
    watcher *seer = host;
    thread_state *self = enter(seer);
    party who = {code_of(seer, frame), (uint16_t)(self - seer->threads), (uint8_t)kind};
    if (kind == CPU_READ_EXITED_LANE) {
        watcher_report(seer,
                       (defect){DEFECT_EXITED_LANE, .first = who, .second.thread = (uint16_t)size});
        return;
    }
    if (fibers_own_address(seer->fibers, address) || (size & ~CPU_ANY_ALIGNMENT) == 0 ||
        (uintptr_t)address - (uintptr_t)seer->launch->parameters < PARAMETER_LIMIT_BYTES)
        return;
    if (seer->launch->is_lock_step) {
        fiber_services.converge(seer->fibers, 0, frame);
        shadow_settle(seer);
    }
    if (touch(seer, (uintptr_t)address, size, who))
        self->has_just_returned = false;
}

static party party_of(const watcher *seer, const thread_state *thread)
{
    return (party){thread->code, (uint16_t)(thread - seer->threads), CPU_READ};
}

/* GPUs since Volta do not wait for a thread that has ended. One that left by `return` is taken to
 * have meant that; one that went round the barrier is not. */
static void judge_barrier(const watcher *seer, const thread_state *first)
{
    bool is_reported[DEFECT_EARLY_RETURN + 1] = {false};
    for (const thread_state *other = seer->threads; other < seer->threads + seer->thread_count;
         other++) {
        bool is_waiting = other->doing == THREAD_AT_BARRIER;
        if (other->doing == THREAD_STOPPED || (is_waiting && other->site == first->site))
            continue;
        defect_kind kind = is_waiting                 ? DEFECT_SPLIT_BARRIER
                           : other->has_just_returned ? DEFECT_EARLY_RETURN
                                                      : DEFECT_SKIPPED_BARRIER;
        party second = party_of(seer, other);
        second.code = is_waiting ? second.code : 0;
        if (!is_reported[kind])
            watcher_report(seer, (defect){kind, .first = party_of(seer, first), .second = second});
        is_reported[kind] = true;
    }
}

static int on_barrier(void *host, int vote, int site, void *frame)
{
    watcher *seer = host;
    thread_state *self = enter(seer);
    *self = (thread_state){site, code_of(seer, frame), .doing = THREAD_AT_BARRIER};
    unsigned opened = seer->barriers_opened;
    int votes = fiber_services.barrier(seer->fibers, vote, site, frame);
    shadow_settle(seer);
    if (seer->barriers_opened == opened) {
        seer->barriers_opened++;
        judge_barrier(seer, self);
        shadow_pass_barrier(seer->shadow);
    }
    self->doing = THREAD_RUNNING;
    return votes;
}

static cpu_lanes on_exchange(void *host, unsigned mask, unsigned long long value, void *frame)
{
    watcher *seer = host;
    thread_state *self = enter(seer);
    *self = (thread_state){0, code_of(seer, frame), mask, THREAD_EXCHANGING, false};
    party who = party_of(seer, self);
    unsigned lane = who.thread % WARP_THREADS;
    if (!(mask >> lane & 1))
        watcher_report(seer, (defect){DEFECT_BAD_MASK, .first = who, .mask = mask});
    cpu_lanes met = fiber_services.exchange(seer->fibers, mask, value, frame);
    shadow_settle(seer);
    /* The lowest lane goes on first. */
    if ((unsigned)__builtin_ctz(met.lanes) == lane)
        shadow_join_lanes(seer->shadow, who.thread / WARP_THREADS, met.lanes);
    self->doing = THREAD_RUNNING;
    return met;
}

static unsigned on_converge(void *host, int site, void *frame)
{
    watcher *seer = host;
    enter(seer);
    return fiber_services.converge(seer->fibers, site, frame);
}

static void on_yield(void *host)
{
    watcher *seer = host;
    enter(seer);
    fiber_services.yield(seer->fibers);
}

static void on_leave(void *host)
{
    enter(host)->has_just_returned = true;
}

static void report_deadlock(const watcher *seer)
{
    const thread_state *waiter = seer->threads;
    while (waiter->doing != THREAD_EXCHANGING)
        waiter++;
    const thread_state *warp = waiter - (waiter - seer->threads) % WARP_THREADS;
    const thread_state *awaited = waiter;
    for (unsigned lane = WARP_THREADS; lane-- > 0;) {
        bool is_elsewhere =
            warp[lane].doing == THREAD_AT_BARRIER ||
            (warp[lane].doing == THREAD_EXCHANGING && warp[lane].mask != waiter->mask);
        if ((waiter->mask >> lane & 1) && is_elsewhere)
            awaited = &warp[lane];
    }
    watcher_report(seer, (defect){DEFECT_DEADLOCK, .first = party_of(seer, waiter),
                                  .second = party_of(seer, awaited), .mask = waiter->mask});
}

static int on_block(void *host, unsigned count, void (*body)(unsigned thread))
{
    watcher *seer = host;
    seer->thread_count = count;
    seer->is_out_of_time = false;
    for (size_t i = 0; i < round_up(count, WARP_THREADS); i++)
        seer->threads[i] = (thread_state){0};
    shadow_begin_block(seer->shadow);
    int is_stuck = fiber_services.run_block(seer->fibers, count, body);
    shadow_settle(seer);
    shadow_end_block(seer);
    if (is_stuck && !seer->is_out_of_time)
        report_deadlock(seer);
    if (seer->logs_traffic)
        traffic_end_block(seer);
    return is_stuck;
}

const cpu_services watcher_services = {on_block, on_barrier, on_exchange, on_converge,
                                       on_yield, on_access,  on_leave};
