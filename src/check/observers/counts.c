/* Counts for each instruction: its requests, lanes, sectors and wavefronts, as a GPU would issue
 * them. This file follows the threads within the budget, and check/counting/ does the sums. */
#include "check/counting/aligned_types.h"
#include "check/counting/block_counter.h"
#include "check/observers/observers.h"

/* Lanes in lock step change stacks at every event. */
enum { LOCK_STEP_EVENT_COST = 8 };

typedef struct count_state {
    block_counter *counter;
    uint64_t step; /* of the launch that it has learned about */
    unsigned event_cost;
    uint64_t thread_budget;
    unsigned spared_warp; /* which was running when the block's budget ran out */
    uint32_t thread_events[MOST_THREADS];
} count_state;

static void begin_launch(const checked_launch *launch)
{
    count_log *log = launch->counts;
    if (!log)
        return;
    memset(log, 0, offsetof(count_log, arrays));
    log->shape = launch->shape;
    log->has_textures = launch->module->uses_textures;
    log->has_aligned_types = kernel_names_aligned_types(&launch->module->text, launch->kernel_name);
    block_counters_forget();
}

static void begin_block(block_runner *runner, void *own_state)
{
    const checked_launch *launch = runner->launch;
    count_state *state = own_state;
    if (!state->counter && !(state->counter = calloc(1, sizeof *state->counter)))
        abort();
    if (state->step != launch->step)
        block_counter_forget(state->counter);
    state->step = launch->step;
    state->event_cost = launch->is_lock_step ? LOCK_STEP_EVENT_COST : 1;
    state->thread_budget = launch->budget.warp_events / smaller(runner->thread_count, WARP_THREADS);
    memset(state->thread_events, 0, runner->thread_count * sizeof *state->thread_events);
    block_counter_begin(state->counter, runner->block, &launch->shape);
}

/* A thread that is followed no further need not run either, unless the check needs it. */
static bool leave_thread(const block_runner *runner)
{
    if (!(runner->mode & (WATCH_ALL | WATCH_BOUNDS)))
        fibers_end_thread(runner->fibers);
    return false;
}

/* Past the budget, two warps go on to their end and stand for the others. */
static inline bool follows(const block_runner *runner, count_state *state, unsigned thread)
{
    block_counter *counter = state->counter;
    unsigned warp = thread / WARP_THREADS;
    if (counter->events < runner->launch->budget.block_events) {
        state->spared_warp = warp;
    } else if (warp != state->spared_warp && warp != (runner->thread_count - 1) / WARP_THREADS) {
        counter->dropped_warps |= 1U << warp;
        return leave_thread(runner);
    }
    if (state->thread_events[thread] >= state->thread_budget) {
        counter->is_partial = true;
        return leave_thread(runner);
    }
    state->thread_events[thread] += state->event_cost;
    counter->events += state->event_cost;
    return true;
}

static void on_basic_block(block_runner *runner, void *own_state, thread_access who)
{
    count_state *state = own_state;
    block_counter *counter = state->counter;
    if (!follows(runner, state, who.thread))
        return;
    int site = key_index_find(&counter->basic_block_index, who.code);
    if (site == KEY_ABSENT) {
        site = key_index_add(&counter->basic_block_index, who.code, MOST_BASIC_BLOCKS);
        counter->is_full |= site == KEY_ABSENT;
        if (site == KEY_ABSENT)
            return;
        counter->basic_block_codes[site] = who.code;
    }
    if (loop_tracker_enter(&counter->loops, who.thread, (unsigned)site))
        counter->patterns.turn_times[who.thread] = counter->patterns.now;
    request_sample_note(&counter->sample, (unsigned)site, who.thread,
                        &counter->loops.threads[who.thread].now, 0);
}

static size_t find_array(block_counter *counter, const region *bounds)
{
    size_t place = 0;
    while (place < counter->array_count && counter->arrays[place].bounds != bounds)
        place++;
    if (place == counter->array_count && place < MOST_COUNTED_ARRAYS)
        counter->arrays[counter->array_count++] = (followed_array){.bounds = bounds};
    return place;
}

/* The compiler knows where a shared array starts. Of global memory it knows only the type. */
static size_t widest_bytes_of(const block_runner *runner, const memory_event *event)
{
    if (space_is_shared(event->array->space) || runner->launch->counts->has_aligned_types)
        return WIDEST_REQUEST_BYTES;
    size_t vector_bytes =
        event->array->space == SPACE_GLOBAL ? runner_array(runner, event)->vector_bytes : 0;
    return smaller(vector_bytes, WIDEST_REQUEST_BYTES);
}

static int add_site(const block_runner *runner, block_counter *counter, const memory_event *event,
                    uint64_t key)
{
    size_t array = find_array(counter, event->array);
    int site = array < MOST_COUNTED_ARRAYS
                   ? key_index_add(&counter->access_index, key, MOST_COUNTED_ACCESSES)
                   : KEY_ABSENT;
    counter->is_full |= site == KEY_ABSENT;
    if (site == KEY_ABSENT)
        return site;
    bool stands_alone =
        event->array->space != SPACE_GLOBAL || runner_array(runner, event)->is_restricted;
    counter->patterns.sites[counter->patterns.site_count++] =
        (access_site){{event->access.code, (cpu_access)event->access.kind, array, event->size_bytes,
                       .is_integer_atomic = event->is_integer_atomic},
                      .alias_set = stands_alone ? array + 1 : 0,
                      .widest_bytes = widest_bytes_of(runner, event),
                      .is_shared = space_is_shared(event->array->space),
                      .is_copy = event->may_be_unaligned};
    return site;
}

static void add_to_footprints(followed_array *array, const memory_event *event)
{
    size_t array_bytes = event->array->size_bytes;
    unsigned warp = event->access.thread / WARP_THREADS;
    if (event->access.kind != CPU_WRITE)
        array->read.bytes_by_warp[warp] +=
            footprint_add(&array->read.marks, array_bytes, event->offset_bytes, event->size_bytes,
                          &array->written.marks);
    if (event->access.kind != CPU_READ)
        array->written.bytes_by_warp[warp] += footprint_add(
            &array->written.marks, array_bytes, event->offset_bytes, event->size_bytes, NULL);
}

static bool on_access(block_runner *runner, void *own_state, const memory_event *event)
{
    count_state *state = own_state;
    block_counter *counter = state->counter;
    thread_access who = event->access;
    if (event->array->is_constant_memory || !follows(runner, state, who.thread))
        return true;
    uint64_t key = who.code | (uint64_t)who.kind << 32 | (uint64_t)event->array->space << 36 |
                   (uint64_t)event->array_number << 40;
    int place = key_index_find(&counter->access_index, key);
    if (place == KEY_ABSENT && (place = add_site(runner, counter, event, key)) == KEY_ABSENT)
        return true;

    access_site *site = &counter->patterns.sites[place];
    const loop_turn *turn = &counter->loops.threads[who.thread].now;
    uint32_t offset_bytes = (uint32_t)event->offset_bytes;
    access_patterns_note(
        &counter->patterns, site,
        &(site_execution){who.thread, turn->loop, who.is_volatile, event->address, offset_bytes});
    request_sample_note(&counter->sample, FIRST_ACCESS_SITE + (unsigned)place, who.thread, turn,
                        offset_bytes);
    if (!site->is_shared)
        add_to_footprints(&counter->arrays[site->facts.array], event);
    return true;
}

static void on_barrier(block_runner *runner, void *own_state, thread_access first)
{
    (void)runner, (void)first;
    access_patterns *patterns = &((count_state *)own_state)->counter->patterns;
    patterns->barrier_time = patterns->now;
}

static void on_exchange(block_runner *runner, void *own_state, thread_access who, unsigned mask)
{
    (void)runner, (void)mask;
    access_patterns *patterns = &((count_state *)own_state)->counter->patterns;
    patterns->meeting_times[who.thread] = patterns->now;
}

/* In a block that was cut short, some lanes would seem idle. */
static void end_block(block_runner *runner, void *own_state, bool is_stuck)
{
    if (!is_stuck && !runner->is_out_of_time && !runner->has_stopped_thread)
        block_counter_finish(((count_state *)own_state)->counter, runner->launch->counts);
}

const observer counts_observer = {.state_bytes = sizeof(count_state),
                                  .modes = WATCH_COUNTS,
                                  .spaces = DEVICE_SPACES | SHARED_SPACES,
                                  .begin_launch = begin_launch,
                                  .begin_block = begin_block,
                                  .end_block = end_block,
                                  .basic_block = on_basic_block,
                                  .access = on_access,
                                  .barrier = on_barrier,
                                  .exchange = on_exchange};
