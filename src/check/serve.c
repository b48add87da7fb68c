/* The checker's process: it runs a job's launches under watch, and ends. It frees nothing. */
#include "base/process.h"
#include "check/checker.h"
#include "check/watcher.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first two are the grid's ends. */
enum { END_BLOCKS = 2, BLOCKS_WITH_TRAFFIC = 8 };

typedef struct checking {
    check_board *board;
    global_memory global;
    bool is_variable_set[MOST_BUFFERS];
    cpu_function *functions[MOST_LAUNCHES];
    module_memory modules[MOST_LAUNCHES];
    thread_pool *pool;
    watcher *watchers;
    int64_t start_ns;

    /* Of the launch in hand. */
    watched_launch watched;
    cpu_launch launch;
    uint64_t block_count;
    uint64_t stride;
} checking;

static int64_t time_after(const checking *state, double seconds)
{
    return state->start_ns + (int64_t)(fmin(seconds, 1e8) * 1e9);
}

static uint64_t block_of(const checking *state, size_t task)
{
    uint64_t inner_count = state->block_count - END_BLOCKS;
    /* With volatile memory a block may wait for those before it. */
    if (state->watched.is_lock_step && !state->board->limits.is_quick)
        return task;
    if (task < END_BLOCKS)
        return task * (state->block_count - 1);
    return 1 + (uint64_t)((__extension__(unsigned __int128)(task - END_BLOCKS)) * state->stride %
                          inner_count);
}

static bool check_block(void *context, size_t task, size_t thread)
{
    checking *state = context;
    const check_limits *limits = &state->board->limits;
    watcher *seer = &state->watchers[thread];
    bool may_run_on = task < END_BLOCKS && state->board->steps_begun == 1 && limits->timeout_s > 0;
    seer->launch = &state->watched;
    seer->shared_start = (uintptr_t)state->watched.module->find_shared();
    seer->block = block_of(state, task);
    seer->logs_traffic = task < BLOCKS_WITH_TRAFFIC;
    seer->deadline_ns = time_after(state, may_run_on ? limits->timeout_s : limits->budget_s);
    state->functions[state->watched.index]->entry(&state->launch, seer, seer->block,
                                                  seer->block + 1);
    state->board->blocks_checked += !seer->is_out_of_time;
    if (seer->is_out_of_time && may_run_on)
        state->board->has_timed_out = true;
    return task == 0 || ww_host_time_ns() < time_after(state, limits->budget_s);
}

/* Each launch has its own module, so variables travel through the job's buffers. */
static void copy_variables(checking *state, const module_memory *module, bool is_into_module)
{
    const job_layout *layout = &state->board->layout;
    for (size_t i = 0; i < module->variables.count; i++) {
        const region *declared = &module->variables.items[i];
        size_t buffer = layout_find_buffer(layout, declared->name);
        if (buffer == SIZE_MAX || !layout->buffers[buffer].is_variable)
            continue;
        /* NOLINTBEGIN(performance-no-int-to-ptr) */
        void *in_module = (void *)declared->start;
        void *in_job = (void *)state->global.arrays[buffer].start;
        /* NOLINTEND(performance-no-int-to-ptr) */
        size_t size = smaller(declared->size_bytes, buffer_bytes(&layout->buffers[buffer]));
        bool has_value =
            state->is_variable_set[buffer] || !layout->buffers[buffer].keeps_initialiser;
        if (!is_into_module)
            memcpy(in_job, in_module, size);
        else if (has_value && memcmp(in_module, in_job, size) != 0)
            memcpy(in_module, in_job, size);
        state->is_variable_set[buffer] |= !is_into_module;
    }
}

static void bind_arrays(checking *state, const job_step *step, job_launch *launch)
{
    const kernel_signature *signature = &state->board->signatures[step->launch];
    for (size_t i = 0; i < launch->relocation_count; i++) {
        const relocation *place = &launch->relocations[i];
        region *array = &state->global.arrays[step->holders[place->buffer]];
        FORMAT(array->name, "%s", state->board->layout.buffers[place->buffer].name);
        memcpy(launch->parameters.bytes + place->position_bytes, &array->start,
               sizeof array->start);
    }
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *pointer = &signature->slots[i];
        if (!pointer->is_pointer || pointer->type == WW_TYPE_BYTES || pointer->lanes < 2)
            continue;
        size_t holder = step->holders[launch_buffer_of(launch, pointer)];
        size_t vector_bytes = pointer->lanes * element_info(pointer->type)->size_bytes;
        state->global.arrays[holder].item_bytes = vector_bytes;
        state->watched.vector_bytes[holder] = pointer->lanes == 3 ? 0 : vector_bytes;
    }
}

static ww_status check_step(checking *state, const job_step *step)
{
    check_board *board = state->board;
    job_launch *launch = &board->layout.launches[step->launch];
    const kernel_signature *signature = &board->signatures[step->launch];
    module_memory *module = &state->modules[step->launch];
    for (size_t i = 0; i < module->shared.count; i++)
        if (module->shared.items[i].space == SPACE_DYNAMIC_SHARED)
            module->shared.items[i].size_bytes = launch->shape.shared_bytes;
    state->watched = (watched_launch){board,
                                      step->launch,
                                      &state->global,
                                      module,
                                      launch->parameters.bytes,
                                      .is_lock_step = state->functions[step->launch]->is_lock_step};
    bind_arrays(state, step, launch);
    void *arguments[MOST_PARAMETERS];
    signature_locate_parameters(signature, launch->parameters.bytes, arguments);
    state->launch = cpu_launch_of(&launch->shape, arguments, &watcher_services);
    state->block_count = shape_blocks(&launch->shape);
    state->stride = spreading_stride(state->block_count - smaller(state->block_count, END_BLOCKS));
    for (size_t i = 0; i < host_thread_count(); i++)
        WW_TRY(fibers_reserve(&state->watchers[i].fibers,
                              (unsigned)shape_block_threads(&launch->shape)));

    board->steps_begun++;
    board->blocks_begun += state->block_count;
    copy_variables(state, module, true);
    /* A later kernel can be checked only after all of this one. */
    bool needs_only_ends = board->limits.is_quick && step->launch + 1 == board->layout.launch_count;
    thread_pool_run(state->pool,
                    smaller(state->block_count, needs_only_ends ? END_BLOCKS : SIZE_MAX),
                    check_block, state);
    copy_variables(state, module, false);
    return WW_OK;
}

static ww_status prepare(checking *state)
{
    check_board *board = state->board;
    const char *images = (const char *)(board + 1);
    for (size_t i = 0; i < board->layout.launch_count; i++) {
        byte_span image = {images, board->image_bytes[i]};
        images += image.size;
        void *function;
        WW_TRY(cpu_load(NULL, image, &board->signatures[i], &function, &(kernel_resources){0}));
        state->functions[i] = function;
        WW_TRY(module_memory_read(function, image, &state->modules[i]));
    }
    WW_TRY(global_memory_create(&board->layout, STDIN_FILENO, &state->global));
    WW_TRY(thread_pool_create(&state->pool));
    state->watchers = calloc(host_thread_count(), sizeof *state->watchers);
    for (size_t i = 0; state->watchers && i < host_thread_count(); i++) {
        state->watchers[i].shadow = shadow_create();
        state->watchers[i].traffic = traffic_create();
        if (!state->watchers[i].shadow || !state->watchers[i].traffic)
            return FAIL_MEMORY();
    }
    return state->watchers ? WW_OK : FAIL_MEMORY();
}

/* A launch that ran in part leaves the next one inputs that the job would never give it. */
static ww_status check_job(checking *state)
{
    check_board *board = state->board;
    WW_TRY(prepare(state));
    state->start_ns = ww_host_time_ns();
    /* For a loop that touches no memory, and so never comes back to a watcher. */
    double longest_s = fmin(fmax(board->limits.budget_s, board->limits.timeout_s), 1e8);
    set_process_alarm(board->limits.is_quick ? 2 * longest_s : longest_s + 1);
    for (job_step step = {0};
         board->blocks_checked == board->blocks_begun && layout_next_step(&board->layout, &step);) {
        if (step.number > 1 && ww_host_time_ns() > time_after(state, board->limits.budget_s))
            break;
        WW_TRY(check_step(state, &step));
    }
    return WW_OK;
}

int checker_serve(void)
{
    static checking state;
    static shared_memory shared;
    struct stat facts;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (fstat(PROCESS_EXTRA_DESCRIPTOR, &facts) != 0 ||
        (size_t)facts.st_size < sizeof(check_board) ||
        shared_memory_map(PROCESS_EXTRA_DESCRIPTOR, (size_t)facts.st_size, &shared) != WW_OK)
        return 1;
    state.board = (check_board *)shared.data;
    state.board->status = check_job(&state);
    FORMAT(state.board->message, "%s", ww_last_error());
    return 0;
}
