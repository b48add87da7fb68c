/* One pass over a profile in the order of time. */
#include "profile/analyse/phases.h"

#include "base/list.h"
#include "profile/analyse/site_costs.h"

static const phase phase_of[EVENT_KINDS] = {
    [EVENT_STARTUP] = PHASE_STARTUP,
    [EVENT_LOADING] = PHASE_LOADING,
    [EVENT_PROFILER] = PHASE_PROFILER,
    [EVENT_PAUSED] = PHASE_PAUSED,
    [EVENT_EXIT] = PHASE_PROFILER,
    [EVENT_KERNEL] = PHASE_KERNELS,
    [EVENT_GRAPH_KERNEL] = PHASE_KERNELS,
    [EVENT_HOST_COPY] = PHASE_COPIES,
    [EVENT_DEVICE_COPY] = PHASE_COPIES,
    [EVENT_COPY_CALL] = PHASE_COPY_CALLS,
    [EVENT_ALLOCATE] = PHASE_ALLOCATION,
    [EVENT_FREE] = PHASE_ALLOCATION,
    [EVENT_POOL] = PHASE_ALLOCATION,
    [EVENT_COMPILED_LOAD] = PHASE_LOADING,
    [EVENT_WAIT] = PHASE_IDLE,
};

/* A longer gap is the program's own work, not the cost of launching. */
enum { SMALL_KERNEL_NS = 30000, LAUNCH_GAP_NS = 200000, MOST_NAMES = 1 << 20 };

typedef struct run_state {
    int64_t id;
    int64_t now_ns;
    int64_t end_ns;
    int64_t until_ns[PHASE_COUNT];
    int64_t quiet_ns;  /* idle since the last event that was the program's own */
    int64_t silent_ns; /* idle since the last of any kind */
    host_times host;
    int64_t loading_ns; /* these two since the last first launch */
    int64_t compile_ns;
    int64_t allocating_site;
    bool has_exit_record;
} run_state;

typedef struct process_state {
    int64_t id;
    run_state *run;
    int64_t kernels_until_ns;
    int64_t kernels_ns; /* how long at least one has been running, up to kernels_until_ns */
    int64_t work_until_ns;
    bool is_chain_broken; /* by something other than a launch since the last kernel */
    bool has_freed;
    event copy_call;
    int64_t kernels_before_call_ns;
    loop_kernels loop;
    site_progress sites;
    LIST(bool) has_launched; /* by name */
} process_state;

typedef struct phase_pass {
    LIST(run_state) runs;
    LIST(process_state) processes; /* in the order of their ids */
    profile_phases *found;
    site_costs *sites;
} phase_pass;

static int64_t earlier(int64_t first, int64_t second)
{
    return first < second ? first : second;
}

static int64_t later(int64_t first, int64_t second)
{
    return first > second ? first : second;
}

static void advance(run_state *run, int64_t time_ns, phase_pass *state)
{
    time_ns = earlier(time_ns, run->end_ns);
    while (run->now_ns < time_ns) {
        phase current = 0;
        while (current < PHASE_IDLE && run->until_ns[current] <= run->now_ns)
            current++;
        int64_t end_ns = current == PHASE_IDLE ? time_ns : earlier(run->until_ns[current], time_ns);
        int64_t duration_ns = end_ns - run->now_ns;
        state->found->phases_ns[current] += (double)duration_ns;
        run->quiet_ns += current == PHASE_IDLE ? duration_ns : 0;
        run->silent_ns += current == PHASE_IDLE ? duration_ns : 0;
        run->host.idle_ns += current == PHASE_IDLE ? duration_ns : 0;
        run->host.working_ns += current >= PHASE_COPY_CALLS ? duration_ns : 0;
        if (current == PHASE_ALLOCATION)
            site_costs_add_allocation(state->sites, run->allocating_site, duration_ns);
        run->loading_ns += current == PHASE_LOADING ? duration_ns : 0;
        run->now_ns = end_ns;
    }
}

static void reassign_idle(int64_t time_ns, phase cause, profile_phases *found)
{
    found->phases_ns[PHASE_IDLE] -= (double)time_ns;
    found->phases_ns[cause] += (double)time_ns;
}

static int64_t kernels_before(const process_state *process, int64_t time_ns)
{
    return process->kernels_ns - later(process->kernels_until_ns - time_ns, 0);
}

static ww_status note_first_launch(process_state *process, const event *kernel,
                                   profile_phases *found)
{
    size_t name = (size_t)kernel->detail % MOST_NAMES;
    while (process->has_launched.count <= name)
        WW_TRY(LIST_PUSH(&process->has_launched, false));
    if (process->has_launched.items[name])
        return WW_OK;
    process->has_launched.items[name] = true;
    run_state *run = process->run;
    double cost_ns = (double)(run->loading_ns + run->compile_ns);
    found->first_launches.count += cost_ns > 0;
    found->first_launches.total_ns += cost_ns;
    if (cost_ns > found->first_launches.longest_ns) {
        found->first_launches.longest_ns = cost_ns;
        found->first_launches.longest_compile_ns = (double)run->compile_ns;
        found->first_launches.longest_kernel_ns = (double)(kernel->end_ns - kernel->start_ns);
        found->first_launches.longest_name = kernel->detail;
    }
    run->loading_ns = 0;
    run->compile_ns = 0;
    return WW_OK;
}

static ww_status take_kernel(process_state *process, const event *kernel, profile_phases *found)
{
    int64_t duration_ns = kernel->end_ns - kernel->start_ns;
    int64_t gap_ns = later(kernel->start_ns - process->work_until_ns, 0);
    if (kernel->kind == EVENT_KERNEL && duration_ns < SMALL_KERNEL_NS) {
        loop_kernels_add(&process->loop, (int32_t)kernel->detail);
        if (gap_ns < LAUNCH_GAP_NS && !process->is_chain_broken) {
            found->small_launches.count++;
            found->small_launches.kernel_ns += (double)duration_ns;
            found->small_launches.gap_ns += (double)gap_ns;
        }
    }
    process->is_chain_broken = false;
    int64_t new_from_ns = later(kernel->start_ns, process->kernels_until_ns);
    process->kernels_ns += later(kernel->end_ns - new_from_ns, 0);
    process->kernels_until_ns = later(process->kernels_until_ns, kernel->end_ns);
    return note_first_launch(process, kernel, found);
}

static void take_copy(process_state *process, const event *copy, phase_pass *state)
{
    profile_phases *found = state->found;
    const event *call = &process->copy_call;
    if (call->correlation != copy->correlation || call->end_ns < copy->start_ns)
        return;
    double wait_ns =
        (double)(kernels_before(process, copy->start_ns) - process->kernels_before_call_ns);
    double call_ns = (double)(call->end_ns - call->start_ns);
    site_costs_add_wait(state->sites, call->site, (int64_t)wait_ns);
    if (wait_ns < call_ns / 2)
        return;
    found->waiting_copies.count++;
    found->waiting_copies.wait_ns += wait_ns;
    found->waiting_copies.call_ns += call_ns;
    found->waiting_copies.copy_ns += (double)(copy->end_ns - copy->start_ns);
    if (wait_ns > found->waiting_copies.longest_ns) {
        found->waiting_copies.longest_ns = wait_ns;
        found->waiting_copies.longest_process = call->process;
        found->waiting_copies.longest_correlation = call->correlation;
    }
    process->copy_call = (event){0};
}

static ww_status take_in_process(process_state *process, const event *next, phase_pass *state)
{
    profile_phases *found = state->found;
    switch (next->kind) {
    case EVENT_KERNEL:
    case EVENT_GRAPH_KERNEL:
        return take_kernel(process, next, found);
    case EVENT_HOST_COPY:
        process->is_chain_broken = true;
        take_copy(process, next, state);
        break;
    case EVENT_COPY_CALL:
        process->copy_call = *next;
        process->kernels_before_call_ns = kernels_before(process, next->start_ns);
        break;
    case EVENT_ALLOCATE:
    case EVENT_FREE:
        found->allocation.calls++;
        found->allocation.cycles += next->kind == EVENT_ALLOCATE && process->has_freed;
        process->has_freed = next->kind == EVENT_FREE;
        process->is_chain_broken = true;
        break;
    default:
        break;
    }
    return WW_OK;
}

static int compare_ids(const void *id, const void *process)
{
    int64_t first = *(const int64_t *)id;
    int64_t second = ((const process_state *)process)->id;
    return (first > second) - (first < second);
}

static ww_status begin_phase(process_state *process, const event *next, phase_pass *state)
{
    run_state *run = process->run;
    phase begun = phase_of[next->kind];
    run->silent_ns = 0;
    if (begun != PHASE_PROFILER)
        run->quiet_ns = 0;
    run->has_exit_record =
        next->kind == EVENT_EXIT || (run->has_exit_record && begun <= PHASE_COPIES);
    if (begun == PHASE_ALLOCATION && next->end_ns > run->until_ns[begun])
        run->allocating_site = next->site;
    run->until_ns[begun] = later(run->until_ns[begun], next->end_ns);
    WW_TRY(take_in_process(process, next, state));
    if (begun <= PHASE_COPIES)
        process->work_until_ns = later(process->work_until_ns, next->end_ns);
    return WW_OK;
}

static ww_status take_event(sqlite3_stmt *row, void *context)
{
    phase_pass *state = context;
    event next = {(event_kind)sqlite3_column_int(row, 1),
                  sqlite3_column_int64(row, 0),
                  sqlite3_column_int64(row, 2),
                  sqlite3_column_int64(row, 3),
                  sqlite3_column_int64(row, 4),
                  sqlite3_column_int64(row, 5),
                  sqlite3_column_int64(row, 6)};
    process_state *process = NULL;
    if (state->processes.count > 0)
        process = bsearch(&next.process, state->processes.items, state->processes.count,
                          sizeof *process, compare_ids);
    if (!process)
        return FAIL(WW_ERROR_FILE, "the profile is damaged: a record belongs to no process");

    run_state *run = process->run;
    advance(run, next.start_ns, state);
    if (next.kind == EVENT_COMPILED_LOAD) {
        reassign_idle(run->quiet_ns, PHASE_COMPILE, state->found);
        run->compile_ns += run->quiet_ns;
        run->host.idle_ns -= earlier(run->quiet_ns, run->host.idle_ns);
        run->host.working_ns -= run->quiet_ns;
    }
    /* A library loads code in the midst of compiling it, which is no place to end a stretch. */
    bool ends_stretch = next.site != 0 && phase_of[next.kind] != PHASE_LOADING;
    if (phase_of[next.kind] != PHASE_LOADING)
        WW_TRY(site_costs_take(state->sites, &process->sites, &next, &run->host));
    if (ends_stretch)
        run->host.idle_ns = 0;
    if (next.kind != EVENT_WAIT)
        return begin_phase(process, &next, state);
    /* What has been charged to a site is not to become compilation later. */
    run->quiet_ns = ends_stretch ? 0 : run->quiet_ns;
    run->silent_ns = ends_stretch ? 0 : run->silent_ns;
    return WW_OK;
}

static ww_status add_run(sqlite3_stmt *row, void *context)
{
    phase_pass *state = context;
    run_state run = {sqlite3_column_int64(row, 0), .now_ns = sqlite3_column_int64(row, 2),
                     .end_ns = sqlite3_column_int64(row, 3)};
    state->found->run_count++;
    state->found->wall_ns += (double)(run.end_ns - run.now_ns);
    return LIST_PUSH(&state->runs, run);
}

static ww_status add_process(sqlite3_stmt *row, void *context)
{
    phase_pass *state = context;
    process_state process = {.id = sqlite3_column_int64(row, 0)};
    for (size_t i = 0; i < state->runs.count; i++)
        if (state->runs.items[i].id == sqlite3_column_int64(row, 1))
            process.run = &state->runs.items[i];
    if (!process.run)
        return FAIL(WW_ERROR_FILE, "the profile is damaged: a process belongs to no run");
    return LIST_PUSH(&state->processes, process);
}

static ww_status read_events(store *profile, phase_pass *state)
{
    profile_phases *found = state->found;
    WW_TRY(store_visit(profile, "runs", NULL, add_run, state));
    WW_TRY(store_visit(profile, "phase_processes", NULL, add_process, state));
    WW_TRY(site_costs_begin(profile, &state->sites));
    WW_TRY(store_visit(profile, "phase_events", NULL, take_event, state));
    for (size_t i = 0; i < state->runs.count; i++) {
        run_state *run = &state->runs.items[i];
        advance(run, run->end_ns, state);
        if (run->has_exit_record)
            reassign_idle(run->silent_ns, PHASE_EXIT, found);
    }
    FOR_EACH (process_state, process, state->processes) {
        site_costs_end_process(state->sites, &process->sites);
        if (process->loop.covered > found->small_launches.loop.covered)
            found->small_launches.loop = process->loop;
    }
    return site_costs_store(state->sites);
}

ww_status phases_measure(store *profile, profile_phases *found)
{
    *found = (profile_phases){0};
    phase_pass state = {.found = found};
    ww_status status = read_events(profile, &state);
    for (size_t i = 0; i < state.processes.count; i++)
        free(state.processes.items[i].has_launched.items);
    free(state.processes.items);
    free(state.runs.items);
    site_costs_free(state.sites);
    return status;
}
