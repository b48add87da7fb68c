/* Races in shared and in global memory: two threads use one byte, one of them changes it, and
 * nothing orders them.
 *
 * Blocks run on several host threads at once. Each access is recorded before it is compared with
 * the others, so of two that overlap in time at least one sees the other. */
#include "check/access_history.h"
#include "check/observers/observers.h"

#include <sched.h>
#include <string.h>

/* In a cell of writes: the value is not in memory yet. Other writers wait, so that each can compare
 * its own value with the one before. */
enum { IS_PENDING = 1 };

enum { RECENT_READS = 4, REPEATED_WRITES = 1 << 16 };

/* What all host threads share, of the launch in hand. */
static struct {
    access_sites sites;
    _Atomic bool is_guess[MOST_ACCESS_SITES];
    _Atomic bool has_guess_raced[MOST_ACCESS_SITES]; /* once is enough to log */
    _Atomic bool has_block_scope; /* an atomic of that scope has met global memory */
} common;

typedef struct recent_accesses {
    const unsigned char *atomic;
    uint32_t atomic_code;
    uint32_t atomic_time;
    uint32_t last_barrier; /* before these reads */
    unsigned read_count;
    const unsigned char *reads[RECENT_READS];
    thread_access readers[RECENT_READS];
} recent_accesses;

/* Part of a write that another thread has written too. It is a race if the value changes. */
typedef struct contested_part {
    const unsigned char *address;
    size_t size_bytes;
    unsigned char before[1 << WIDEST_CELL];
    stamp rival;
    history_cell *cell; /* which still holds the rival; NULL if that is of another width */
} contested_part;

typedef struct race_state {
    LIST(access_history) shared;
    recent_accesses recent[MOST_THREADS];
    /* This host thread's writes of a value that another had written, by address. */
    stamp repeated[REPEATED_WRITES];

    /* Of the write in hand. */
    stamp writer;
    history_cell *first_cell;
    size_t cell_count;
    stamp rival_reader;
    LIST(contested_part) contested;
} race_state;

/* An access while it is judged. */
typedef struct judged_access {
    block_runner *runner;
    race_state *state;
    const memory_event *event;
    access_history *history;
    bool is_shared;
    uint32_t oldest_time; /* of an access that still counts */
    unsigned width;
    stamp own;
} judged_access;

static void begin_launch(const checked_launch *launch)
{
    (void)launch;
    memset(&common, 0, sizeof common);
}

static void begin_block(block_runner *runner, void *own_state)
{
    race_state *state = own_state;
    while (state->shared.count < runner->launch->module->shared.count)
        if (LIST_PUSH(&state->shared, (access_history){.size_bytes = CPU_MAX_SHARED_BYTES}) !=
            WW_OK)
            abort();
}

static unsigned site_of(stamp made)
{
    return (made >> 1) % MOST_ACCESS_SITES;
}

static __attribute__((noinline)) void report_race(block_runner *runner, const race_state *state,
                                                  const memory_event *event, stamp rival,
                                                  cpu_access kind)
{
    thread_access other = access_at_site(&common.sites, site_of(rival));
    other.thread = (uint16_t)stamp_thread(rival);
    other.kind = (uint8_t)kind;
    if (kind != CPU_WRITE && event->access.kind != CPU_WRITE && kind != event->access.kind) {
        unsigned read_site =
            access_site_number(&common.sites, kind == CPU_READ ? other : event->access);
        common.has_guess_raced[read_site] = common.is_guess[read_site];
    }
    const recent_accesses *recent = &state->recent[event->access.thread];
    bool is_reset = event->access.kind == CPU_WRITE && kind == CPU_ATOMIC &&
                    recent->atomic == event->address &&
                    recent->atomic_time >= runner->order->block_start;
    other.code = is_reset ? recent->atomic_code : other.code;
    bool is_of_block = ordering_is_of_block(runner->order, rival);
    bool is_of_lanes = runner->launch->is_lock_step && is_of_block &&
                       other.thread / WARP_THREADS == event->access.thread / WARP_THREADS;
    defect_kind race = is_of_lanes ? DEFECT_GLOBAL_LANE_RACE : DEFECT_GLOBAL_RACE;
    if (space_is_shared(event->array->space))
        race = is_of_lanes ? DEFECT_SHARED_LANE_RACE : DEFECT_SHARED_RACE;
    runner_report(runner,
                  (defect){race, .array = *event->array, .first = event->access, .second = other,
                           .is_reset = is_reset,
                           .other_block = is_of_block ? runner->block : fences_block_of(rival),
                           .offset_bytes = (int64_t)event->offset_bytes,
                           .access_bytes = event->size_bytes});
}

static inline bool is_unordered_in_block(const judged_access *judged, stamp earlier)
{
    return stamp_time(earlier) >= judged->oldest_time &&
           !ordering_precedes_in_block(judged->runner->order, earlier,
                                       judged->event->access.thread);
}

static stamp *repeated_write_at(race_state *state, const unsigned char *address, unsigned width)
{
    return &state->repeated[((uintptr_t)address >> width) % REPEATED_WRITES];
}

/* For an access that nothing in the block orders. Flags and tickets are meant to be used so. */
static __attribute__((noinline)) bool is_excused(const judged_access *judged, stamp earlier,
                                                 cpu_access kind)
{
    const memory_event *event = judged->event;
    ordering *order = judged->runner->order;
    thread_access now = event->access;
    bool is_strong_read = now.kind == CPU_ATOMIC || (now.kind == CPU_READ && now.is_volatile);
    bool was_strong_read =
        kind == CPU_ATOMIC ||
        (kind == CPU_READ && access_at_site(&common.sites, site_of(earlier)).is_volatile);
    if (now.kind == CPU_ATOMIC && kind == CPU_ATOMIC)
        return ordering_is_of_block(order, earlier) ||
               !(now.has_block_scope ||
                 access_at_site(&common.sites, site_of(earlier)).has_block_scope) ||
               fences_order_before(order, earlier, now.thread, false);
    if (event->is_release && was_strong_read)
        return true;
    if (now.kind == CPU_READ && kind == CPU_WRITE &&
        ordering_precedes_in_block(
            order, *repeated_write_at(judged->state, event->address, judged->width), now.thread))
        return true;
    if ((now.kind == CPU_ATOMIC && kind == CPU_READ && common.has_guess_raced[site_of(earlier)]) ||
        (now.kind == CPU_READ && kind == CPU_ATOMIC &&
         common.has_guess_raced[site_of(judged->own)]))
        return true;
    if (is_strong_read)
        fences_acquire(order, now.thread,
                       (flag_place){(uintptr_t)event->address, judged->is_shared});
    bool uses_flag = is_strong_read || event->is_release ||
                     fences_is_flag(order, now.thread, (uintptr_t)event->address);
    return fences_order_before(order, earlier, now.thread,
                               kind == CPU_ATOMIC || (kind == CPU_WRITE && uses_flag));
}

static inline bool is_rival(const judged_access *judged, stamp earlier, cpu_access kind)
{
    return is_unordered_in_block(judged, earlier) && !is_excused(judged, earlier, kind);
}

static void contest(const judged_access *judged, size_t offset_bytes, size_t size_bytes,
                    stamp rival, history_cell *cell)
{
    const memory_event *event = judged->event;
    contested_part part = {event->address + (offset_bytes - event->offset_bytes), size_bytes,
                           .rival = rival, .cell = cell};
    memcpy(part.before, part.address, size_bytes);
    if (LIST_PUSH(&judged->state->contested, part) != WW_OK)
        abort();
}

/* Only one host thread uses a cell of shared memory. */
static inline bool replace_stamp(const judged_access *judged, history_cell *cell, stamp seen,
                                 stamp made)
{
    if (!judged->is_shared)
        return atomic_compare_exchange_strong(cell, &seen, made);
    atomic_store_explicit(cell, made, memory_order_relaxed);
    return true;
}

/* The exchange first assumes an empty cell: a load would cost a page fault of its own. */
static void record_write(const judged_access *judged, history_cell *cell, size_t offset_bytes)
{
    stamp earlier = 0;
    if (!judged->is_shared &&
        atomic_compare_exchange_strong(cell, &earlier, judged->own | IS_PENDING))
        return;
    for (;; sched_yield()) {
        earlier = *cell;
        if (earlier & IS_PENDING)
            continue;
        bool is_contested = is_rival(judged, earlier, CPU_WRITE);
        if (!replace_stamp(judged, cell, earlier,
                           (is_contested ? earlier : judged->own) | IS_PENDING))
            continue;
        if (is_contested)
            contest(judged, offset_bytes, 1U << judged->width, earlier, cell);
        return;
    }
}

static inline unsigned distance_between(stamp first, stamp second)
{
    if (stamp_worker(first) != stamp_worker(second))
        return 2;
    return stamp_thread(first) / WARP_THREADS != stamp_thread(second) / WARP_THREADS;
}

/* Of the readers that nothing orders, the first is kept, and the one furthest from it. Returns
 * false if another host thread changed the cells meanwhile. */
static inline bool record_reader(const judged_access *judged, history_cell *cell, history_use use,
                                 size_t index)
{
    stamp first = *cell;
    if (!is_unordered_in_block(judged, first))
        return first == judged->own || replace_stamp(judged, cell, first, judged->own);
    history_cell *plane = history_plane(judged->history, judged->width, use + 1);
    if (!plane) {
        judged->runner->launch->log->lacks_race_memory = true;
        return true;
    }
    stamp second = plane[index];
    bool is_better = !is_unordered_in_block(judged, second) ||
                     distance_between(first, judged->own) > distance_between(first, second);
    return !is_better || second == judged->own ||
           replace_stamp(judged, &plane[index], second, judged->own);
}

static inline void record(const judged_access *judged, history_use use)
{
    const memory_event *event = judged->event;
    history_cell *plane = history_plane(judged->history, judged->width, use);
    size_t first = event->offset_bytes >> judged->width;
    size_t count = plane ? event->size_bytes >> judged->width : 0;
    if (!plane)
        judged->runner->launch->log->lacks_race_memory = true;
    if (use == USE_WRITE) {
        judged->state->writer = judged->own;
        judged->state->first_cell = plane ? plane + first : NULL;
        judged->state->cell_count = count;
    }
    for (size_t i = first; i < first + count; i++) {
        if (use == USE_WRITE)
            record_write(judged, &plane[i], i << judged->width);
        while (use != USE_WRITE && !record_reader(judged, &plane[i], use, i))
            continue;
    }
}

/* Returns whether it found a rival. For a write, on_access_done() may still excuse that. */
static inline bool compare_with_plane(const judged_access *judged, unsigned plane_number)
{
    static const cpu_access kinds[USE_COUNT] = {CPU_WRITE, CPU_READ, CPU_READ, CPU_ATOMIC,
                                                CPU_ATOMIC};
    const memory_event *event = judged->event;
    const history_cell *plane = judged->history->planes[plane_number];
    unsigned width = plane_number / USE_COUNT;
    cpu_access kind = kinds[plane_number % USE_COUNT];
    size_t step = (size_t)1 << (width < judged->width ? width : judged->width);
    for (size_t offset = event->offset_bytes; offset < event->offset_bytes + event->size_bytes;
         offset += step) {
        stamp earlier = plane[offset >> width];
        if (!is_rival(judged, earlier, kind))
            continue;
        if (event->access.kind == CPU_WRITE && kind == CPU_WRITE) {
            contest(judged, offset, step, earlier, NULL);
            continue;
        }
        if (event->access.kind == CPU_WRITE && kind == CPU_READ)
            judged->state->rival_reader = earlier;
        else
            report_race(judged->runner, judged->state, event, earlier, kind);
        return true;
    }
    return false;
}

#define READ_PLANES (HISTORY_PLANES_OF(USE_READ) | HISTORY_PLANES_OF(USE_SECOND_READ))
#define ATOMIC_PLANES (HISTORY_PLANES_OF(USE_ATOMIC) | HISTORY_PLANES_OF(USE_SECOND_ATOMIC))

static inline void compare_with_history(const judged_access *judged)
{
    static const unsigned conflicts[] = {[CPU_READ] = HISTORY_PLANES_OF(USE_WRITE) | ATOMIC_PLANES,
                                         [CPU_WRITE] = HISTORY_PLANES_OF(USE_WRITE) | READ_PLANES |
                                                       ATOMIC_PLANES,
                                         [CPU_ATOMIC] = HISTORY_PLANES_OF(USE_WRITE) | READ_PLANES};
    cpu_access kind = judged->event->access.kind;
    unsigned planes = judged->history->used_planes & conflicts[kind];
    if (kind == CPU_ATOMIC && !judged->is_shared && common.has_block_scope)
        planes |= judged->history->used_planes & ATOMIC_PLANES;
    if (kind == CPU_WRITE)
        planes &= ~(1U << history_plane_number(judged->width, USE_WRITE));
    while (planes) {
        unsigned plane_number = (unsigned)__builtin_ctz(planes);
        planes &= planes - 1;
        /* One rival of a kind is enough. */
        if (compare_with_plane(judged, plane_number))
            planes &= ~(READ_PLANES >> plane_number & 1 ? READ_PLANES : ATOMIC_PLANES);
    }
}

/* A read that an atomicCAS repeats is only a guess, wherever it is made. */
static void note_guesses(block_runner *runner, recent_accesses *recent, const memory_event *event)
{
    if (recent->last_barrier != runner->order->last_barrier) {
        recent->last_barrier = runner->order->last_barrier;
        recent->read_count = 0;
    }
    if (event->access.kind == CPU_READ) {
        unsigned slot = recent->read_count++ % RECENT_READS;
        recent->reads[slot] = event->address;
        recent->readers[slot] = event->access;
        return;
    }
    for (size_t i = 0; event->is_comparing && i < smaller(recent->read_count, RECENT_READS); i++) {
        if (recent->reads[i] != event->address)
            continue;
        unsigned site = access_site_number(&common.sites, recent->readers[i]);
        if (!common.is_guess[site] && !atomic_exchange(&common.is_guess[site], true))
            runner_report(runner, (defect){DEFECT_FIRST_GUESS, .first = recent->readers[i],
                                           .second = event->access});
    }
}

/* NULL for a read of a const array that nothing has written, which needs no history. */
static access_history *history_of(const block_runner *runner, race_state *state,
                                  const memory_event *event)
{
    size_t array = event->array_number;
    if (space_is_shared(event->array->space))
        return &state->shared.items[array];
    if (event->array->space == SPACE_VARIABLE)
        return &runner->launch->module->histories[array];
    global_array *global = runner_array(runner, event);
    if (global->constant_step != runner->launch->step)
        return &global->history;
    if (event->access.kind == CPU_READ)
        return NULL;
    global->constant_step = 0;
    return &global->history;
}

static bool on_access(block_runner *runner, void *own_state, const memory_event *event)
{
    static const history_use uses[] = {
        [CPU_READ] = USE_READ, [CPU_WRITE] = USE_WRITE, [CPU_ATOMIC] = USE_ATOMIC};
    race_state *state = own_state;
    access_history *history = history_of(runner, state, event);
    if (!history)
        return true;
    const ordering *order = runner->order;
    thread_access access = event->access;
    bool is_shared = space_is_shared(event->array->space);
    stamp site = access_site_number(&common.sites, access);
    judged_access judged = {runner,
                            state,
                            event,
                            history,
                            is_shared,
                            is_shared ? order->block_start : order->launch_start,
                            history_width(event->offset_bytes, event->size_bytes),
                            ordering_stamp(order, access.thread) | site << 1};
    if (access.has_block_scope && !is_shared && !common.has_block_scope)
        common.has_block_scope = true;
    if (runner->launch->module->has_comparing_atomics)
        note_guesses(runner, &state->recent[access.thread], event);
    record(&judged, uses[access.kind]);
    compare_with_history(&judged);
    if (access.kind == CPU_ATOMIC) {
        state->recent[access.thread].atomic = event->address;
        state->recent[access.thread].atomic_code = access.code;
        state->recent[access.thread].atomic_time = order->now;
    }
    return true;
}

/* Threads may all store one value. The cell then keeps the first of them, whose write is the one
 * that a reader could miss. */
static void on_access_done(block_runner *runner, void *own_state, const memory_event *event)
{
    race_state *state = own_state;
    if (event->access.kind != CPU_WRITE)
        return;
    unsigned width = history_width(event->offset_bytes, event->size_bytes);
    stamp rival_writer = 0;
    FOR_EACH (const contested_part, part, state->contested) {
        if (memcmp(part->before, part->address, part->size_bytes) == 0) {
            *repeated_write_at(state, part->address, width) = state->writer;
            continue;
        }
        rival_writer = part->rival;
        if (part->cell)
            atomic_store_explicit(part->cell, state->writer | IS_PENDING, memory_order_relaxed);
    }
    for (history_cell *cell = state->first_cell; state->cell_count > 0; state->cell_count--, cell++)
        atomic_store_explicit(cell, *cell & ~(stamp)IS_PENDING, memory_order_release);
    /* The reader may yet be excused, by what the text says of it. */
    if (state->rival_reader && (rival_writer || state->contested.count == 0))
        report_race(runner, state, event, state->rival_reader, CPU_READ);
    if (rival_writer)
        report_race(runner, state, event, rival_writer, CPU_WRITE);
    state->contested.count = 0;
    state->rival_reader = 0;
}

const observer races_observer = {.state_bytes = sizeof(race_state),
                                 .modes = WATCH_ALL,
                                 .spaces = DEVICE_SPACES | SHARED_SPACES,
                                 .begin_launch = begin_launch,
                                 .begin_block = begin_block,
                                 .access = on_access,
                                 .access_done = on_access_done};
