/* Giving each host thread a runner, and each runner the observers that a block calls for. */
#include "check/runners.h"

#include "backend/cpu/cooperative.h"
#include "backend/cpu/function.h"
#include "check/engine.h"
#include "check/observers/observers.h"

/* Bounds come first, and keep a stray access from the others. */
static const observer *const observers[] = {
    &bounds_observer,       &subscripts_observer,       &races_observer,
    &stream_races_observer, &unwritten_shared_observer, &unwritten_global_observer,
    &barriers_observer,     &undo_log_observer,         &unset_locals_observer,
    &counts_observer,       &write_digest_observer};
_Static_assert(COUNT_OF(observers) <= MOST_OBSERVERS, "a runner has a state for each observer");

const count_budget budget_beside_check = {
    .blocks = 8, .block_events = 1 << 20, .warp_events = 1 << 23};

/* The process's end frees them. */
static struct {
    size_t count;
    block_runner *runners[MOST_ORDERINGS];
    const checked_launch *launch;
    cpu_launch call;
    _Atomic bool has_failed;
} all;

static ww_status add_runner(void)
{
    ordering *order;
    WW_TRY(ordering_create(&order));
    block_runner *runner = all.runners[all.count] = calloc(1, sizeof *runner);
    if (!runner)
        return FAIL_MEMORY();
    runner->order = order;
    for (size_t i = 0; i < COUNT_OF(observers); i++)
        if (!(runner->states[i] = calloc(1, larger(observers[i]->state_bytes, 1))))
            return FAIL_MEMORY();
    all.count++;
    return WW_OK;
}

ww_status runners_begin_launch(const checked_launch *launch)
{
    size_t count = launch->is_cooperative ? shape_blocks(&launch->shape) : host_thread_count();
    while (all.count < count)
        WW_TRY(add_runner());
    for (size_t i = 0; i < count; i++) {
        block_runner *runner = all.runners[i];
        WW_TRY(fibers_reserve(&runner->fibers, (unsigned)shape_block_threads(&launch->shape)));
        runner->launch = launch;
        runner->mode = 0;
        memset(runner->recent_arrays, 0, sizeof runner->recent_arrays);
    }
    all.launch = launch;
    all.has_failed = false;
    all.call = cpu_launch_of(&launch->shape, launch->arguments, &engine_services);
    if (!launch->is_cooperative)
        all.call.services.grid_barrier = NULL;
    orderings_begin_launch();
    for (size_t i = 0; i < COUNT_OF(observers); i++)
        if (observers[i]->begin_launch)
            observers[i]->begin_launch(launch);
    return WW_OK;
}

static void append_listener(listener *list, listener added)
{
    while (list->calls)
        list++;
    *list = added;
}

static void choose_observers(block_runner *runner, watch_mode mode)
{
    runner->mode = mode;
    memset(runner->listeners, 0, sizeof runner->listeners);
    memset(runner->access_listeners, 0, sizeof runner->access_listeners);
    for (size_t i = 0; i < COUNT_OF(observers); i++) {
        const observer *calls = observers[i];
        if (!(calls->modes & mode) || (calls->is_needed && !calls->is_needed(runner->launch)))
            continue;
        listener added = {calls, runner->states[i]};
        append_listener(runner->listeners, added);
        for (size_t space = 0; space < SPACE_COUNT; space++)
            if (calls->spaces >> space & 1)
                append_listener(runner->access_listeners[space], added);
    }
}

/* They are the grid's ends, and others that are spread evenly but for the length of a row. */
watch_mode runners_mode_of(watch_mode mode, uint64_t block)
{
    const checked_launch *launch = all.launch;
    if (mode != WATCH_ALL || !launch->counts)
        return mode;
    uint64_t count = shape_blocks(&launch->shape);
    bool is_counted = block % (count / launch->budget.blocks | 1) == 0 || block + 1 == count;
    return is_counted ? mode | WATCH_COUNTS : mode;
}

bool runners_run_block(size_t thread, block_turn turn)
{
    block_runner *runner = all.runners[thread];
    if (runner->mode != turn.mode)
        choose_observers(runner, turn.mode);
    runner->shared_start = (uintptr_t)all.launch->module->find_shared();
    runner->block = turn.block;
    runner->deadline_ns = turn.deadline_ns;
    runner->write_digest = 0;
    cpu_launch call = all.call;
    if (turn.mode & WATCH_COUNTS)
        call.services.basic_block = engine_enter_basic_block;
    if (all.launch->entry(&call, runner, turn.block, turn.block + 1) != CPU_DONE ||
        runner->has_stopped_thread)
        all.has_failed = true;
    return !runner->is_out_of_time;
}

static void run_cooperating_block(void *context, uint64_t block)
{
    block_turn turn = *(const block_turn *)context;
    turn.block = block;
    turn.mode = runners_mode_of(turn.mode, block);
    runners_run_block(block, turn);
}

static void order_all_blocks(void *context)
{
    (void)context;
    orderings_pass_grid_barrier();
}

ww_status runners_run_together(watch_mode mode, int64_t deadline_ns, bool *has_ended)
{
    uint64_t count = shape_blocks(&all.launch->shape);
    block_turn turn = {.mode = mode, .deadline_ns = deadline_ns};
    bool is_stuck;
    WW_TRY(cooperative_run(count, run_cooperating_block, order_all_blocks, &turn, &is_stuck));
    *has_ended = true;
    for (size_t i = 0; i < count; i++)
        *has_ended &= !all.runners[i]->is_out_of_time;
    if (is_stuck && *has_ended && !all.launch->log->has_stopped_thread)
        return FAIL(
            WW_ERROR_FAULT,
            "the kernel deadlocked: some blocks wait at grid.sync(), and others have ended");
    return WW_OK;
}

bool runners_have_failed(void)
{
    return all.has_failed;
}

const block_runner *runners_at(size_t thread)
{
    return all.runners[thread];
}
