/* The checker's process: it runs as many of a job's blocks as its limits allow, and ends. */
#include "check/serve.h"

#include "backend/backend.h"
#include "backend/cpu/function.h"
#include "base/process.h"
#include "check/engine.h"
#include "check/observers/observers.h"
#include "check/value_flow.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_TURNS = 2, TURNS_WITH_TRAFFIC = 8, MOST_QUICK_BLOCKS_BY_NUMBER = 64 };

/* Of its budget, what a quick check spends on blocks after the leading ones. */
static const double quick_share = 0.1;

enum { MOST_LEADING_BLOCKS = 7 };

/* Its modules, its arrays, and the launch in hand. This process frees nothing. */
typedef struct checked_job {
    defect_log *log;
    global_memory global;
    bool is_variable_set[MOST_BUFFERS];
    cpu_function *functions[MOST_LAUNCHES];
    module_memory modules[MOST_LAUNCHES];
    token_list texts[MOST_LAUNCHES];
    bool orders_blocks[MOST_LAUNCHES]; /* a block may wait for those before it */
    block_runner *runners;             /* one for each host thread */

    checked_launch current;
    cpu_launch launch;
    void *arguments[MOST_PARAMETERS];
} checked_job;

/* `inputs` is the descriptor of the job's snapshot. */
static ww_status checked_job_load(defect_log *log, int inputs, checked_job *loaded)
{
    loaded->log = log;
    const char *images = (const char *)(log + 1);
    for (size_t i = 0; i < log->layout.launch_count; i++) {
        byte_span image = {images, log->image_bytes[i]};
        images += image.size;
        void *function;
        WW_TRY(cpu_load(NULL, image, &log->signatures[i], &function, &(kernel_resources){0}));
        loaded->functions[i] = function;
        if (loaded->functions[i]->is_cooperative)
            return FAIL(WW_ERROR_UNSUPPORTED, "the checker cannot run a barrier across the grid");
        *loaded->functions[i]->undefined = log->undefined;
        WW_TRY(module_memory_read(function, image, &loaded->modules[i]));
        WW_TRY(kernel_text_read(image, &loaded->texts[i]));
        loaded->orders_blocks[i] =
            loaded->functions[i]->is_lock_step || value_flow_orders_blocks(&loaded->texts[i]);
        log->uses_heap |= loaded->modules[i].uses_heap;
    }
    WW_TRY(global_memory_create(&log->layout, inputs, &loaded->global));
    return engine_create_runners(log->replayed.step > 0, &loaded->runners);
}

/* Each launch has its own module, so variables travel through the job's buffers. */
static void copy_variables(checked_job *running, const module_memory *module, bool is_into_module)
{
    const job_layout *layout = &running->log->layout;
    for (size_t i = 0; i < module->global_variable_count; i++) {
        const region *declared = &module->variables.items[i];
        size_t buffer = layout_find_buffer(layout, declared->name);
        if (buffer == SIZE_MAX || !layout->buffers[buffer].is_variable)
            continue;
        /* NOLINTBEGIN(performance-no-int-to-ptr) */
        void *in_module = (void *)declared->start;
        void *in_job = (void *)running->global.arrays[buffer].start;
        /* NOLINTEND(performance-no-int-to-ptr) */
        size_t size = smaller(declared->size_bytes, buffer_bytes(&layout->buffers[buffer]));
        bool has_value =
            running->is_variable_set[buffer] || !layout->buffers[buffer].keeps_initialiser;
        if (!is_into_module)
            memcpy(in_job, in_module, size);
        else if (has_value && memcmp(in_module, in_job, size) != 0)
            memcpy(in_module, in_job, size);
        running->is_variable_set[buffer] |= !is_into_module;
    }
}

static void bind_arrays(checked_job *running, const job_step *step, job_launch *launch)
{
    const kernel_signature *signature = &running->log->signatures[step->launch];
    for (size_t i = 0; i < launch->relocation_count; i++) {
        const relocation *place = &launch->relocations[i];
        region *array = &running->global.arrays[step->holders[place->buffer]];
        FORMAT(array->name, "%s", running->log->layout.buffers[place->buffer].name);
        memcpy(launch->parameters.bytes + place->position_bytes, &array->start,
               sizeof array->start);
    }
    for (size_t i = 0; i < running->global.count; i++)
        running->current.is_constant[i] = true;
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *pointer = &signature->slots[i];
        if (!pointer->is_pointer)
            continue;
        size_t holder = step->holders[launch_buffer_of(launch, pointer)];
        running->current.is_constant[holder] &= pointer->is_const;
        if (pointer->type == WW_TYPE_BYTES || pointer->lanes < 2)
            continue;
        size_t vector_bytes = pointer->lanes * element_info(pointer->type)->size_bytes;
        running->global.arrays[holder].item_bytes = vector_bytes;
        running->current.vector_bytes[holder] = pointer->lanes == 3 ? 0 : vector_bytes;
    }
}

static ww_status checked_job_begin_step(checked_job *running, const job_step *step)
{
    defect_log *log = running->log;
    job_launch *launch = &log->layout.launches[step->launch];
    module_memory *module = &running->modules[step->launch];
    for (size_t i = 0; i < module->shared.count; i++)
        if (module->shared.items[i].space == SPACE_DYNAMIC_SHARED)
            module->shared.items[i].size_bytes = launch->shape.shared_bytes;
    running->current =
        (checked_launch){.log = log,
                         .index = step->launch,
                         .step = step->number,
                         .global = &running->global,
                         .module = module,
                         .text = &running->texts[step->launch],
                         .parameters = launch->parameters.bytes,
                         .is_lock_step = running->functions[step->launch]->is_lock_step};
    bind_arrays(running, step, launch);
    signature_locate_parameters(&log->signatures[step->launch], launch->parameters.bytes,
                                running->arguments);
    running->launch = cpu_launch_of(&launch->shape, running->arguments, &engine_services);
    for (size_t i = 0; i < host_thread_count(); i++)
        WW_TRY(fibers_reserve(&running->runners[i].fibers,
                              (unsigned)shape_block_threads(&launch->shape)));
    copy_variables(running, module, true);
    engine_begin_launch(running->runners, &running->current);
    return WW_OK;
}

/* On host thread `thread`. Returns whether the block ended before the deadline. */
static bool checked_job_run_block(checked_job *running, size_t thread, uint64_t block,
                                  int64_t deadline_ns)
{
    block_runner *runner = &running->runners[thread];
    runner->shared_start = (uintptr_t)running->current.module->find_shared();
    runner->block = block;
    runner->deadline_ns = deadline_ns;
    running->functions[running->current.index]->entry(&running->launch, runner, block, block + 1);
    return !runner->is_out_of_time;
}

/* So that the first few say the most, the grid's two ends come first, then their neighbours and the
 * middle, and then the rest, evenly spread. With no leading blocks, all go by their number. */
typedef struct block_order {
    uint64_t block_count;
    uint64_t stride;
    size_t leading_count;
    uint64_t leading[MOST_LEADING_BLOCKS];
} block_order;

static bool is_leading(const block_order *order, uint64_t block)
{
    for (size_t i = 0; i < order->leading_count; i++)
        if (order->leading[i] == block)
            return true;
    return false;
}

static block_order block_order_create(const launch_shape *shape, bool is_by_number)
{
    uint64_t count = shape_blocks(shape);
    block_order order = {.block_count = count,
                         .stride = is_by_number ? 1 : spreading_stride(count)};
    const uint64_t wanted[MOST_LEADING_BLOCKS] = {
        0,         count - 1, 1, shape->grid[0], (uint64_t)shape->grid[0] * shape->grid[1],
        count - 2, count / 2};
    for (size_t i = 0; !is_by_number && i < COUNT_OF(wanted); i++)
        if (wanted[i] < count && !is_leading(&order, wanted[i]))
            order.leading[order.leading_count++] = wanted[i];
    return order;
}

/* False for a turn whose block has had an earlier one. */
static bool block_order_at(const block_order *order, uint64_t turn, uint64_t *block)
{
    if (turn < order->leading_count) {
        *block = order->leading[turn];
        return true;
    }
    *block = (uint64_t)((__extension__(unsigned __int128)(turn - order->leading_count)) *
                        order->stride % order->block_count);
    return !is_leading(order, *block);
}

typedef struct checking {
    checked_job job;
    thread_pool *pool;
    int64_t start_ns;

    /* Of the launch in hand. */
    block_order order;
    bool is_sample;
} checking;

static int64_t time_after(const checking *state, double seconds)
{
    return state->start_ns + (int64_t)(fmin(seconds, 1e8) * 1e9);
}

static bool check_block(void *context, size_t turn, size_t thread)
{
    checking *state = context;
    defect_log *log = state->job.log;
    const check_limits *limits = &log->limits;
    uint64_t block;
    if (!block_order_at(&state->order, turn, &block))
        return true;
    bool may_run_on = turn < FIRST_TURNS && log->steps_begun == 1 && limits->timeout_s > 0;
    state->job.runners[thread].logs_traffic = turn < TURNS_WITH_TRAFFIC;
    int64_t deadline_ns = time_after(state, may_run_on ? limits->timeout_s : limits->budget_s);
    bool has_ended = checked_job_run_block(&state->job, thread, block, deadline_ns);
    log->blocks_checked += has_ended;
    if (!has_ended && may_run_on)
        log->has_timed_out = true;
    bool is_next_spare = state->is_sample && turn + 1 >= state->order.leading_count;
    double budget_s = limits->budget_s * (is_next_spare ? quick_share : 1);
    return turn == 0 || ww_host_time_ns() < time_after(state, budget_s);
}

/* Where blocks went by their number and the time ran out, the last is still worth a look. */
static void check_last_block(checking *state)
{
    enum { ALLOWED_NS = 500000000 };
    state->job.log->blocks_checked += checked_job_run_block(
        &state->job, 0, state->order.block_count - 1, ww_host_time_ns() + ALLOWED_NS);
}

/* A later kernel can be checked only after all of this one. */
static void check_blocks(checking *state, const job_step *step)
{
    defect_log *log = state->job.log;
    const launch_shape *shape = &log->layout.launches[step->launch].shape;
    bool orders_blocks = state->job.orders_blocks[step->launch];
    state->is_sample = log->limits.is_quick && step->launch + 1 == log->layout.launch_count &&
                       !(orders_blocks && shape_blocks(shape) <= MOST_QUICK_BLOCKS_BY_NUMBER);
    state->order = block_order_create(shape, orders_blocks && !state->is_sample);
    log->steps_begun++;
    log->blocks_begun += state->order.block_count;
    uint64_t turns = state->order.leading_count +
                     (orders_blocks && state->is_sample ? 0 : state->order.block_count);
    uint64_t begun = thread_pool_run(state->pool, turns, check_block, state);
    if (orders_blocks && !log->limits.is_quick && begun < turns)
        check_last_block(state);
}

/* A launch that ran in part leaves the next one inputs that the job would never give it. */
static bool may_go_on(const checking *state)
{
    const defect_log *log = state->job.log;
    return log->blocks_checked == log->blocks_begun && !log->has_stopped_thread &&
           ww_host_time_ns() < time_after(state, log->limits.budget_s);
}

/* A replay shows whether the value of an unset local variable matters. Right kernels read such
 * values too, as when every lane passes one to a shuffle that takes only lane 0's. It is filled
 * with zero, and huge values of either sign, so that a minimum or a maximum shows them too. */
static const unsigned char fills[REPLAY_FILLS] = {UNSET_FILL, 0, 0x7e};

static bool has_read_variable(const defect_log *log)
{
    for (const defect *each = log->defects; each < log->defects + log->defect_count; each++)
        if (each->kind == DEFECT_UNSET_LOCAL_READ && each->step == log->replayed.step &&
            each->second.code == log->replayed.declaration)
            return true;
    return false;
}

/* One host thread runs the blocks, so that nothing but the fill differs. Where blocks depend on
 * each other, they run from the first. Returns false if the time ran out. */
static bool run_with_fill(checked_job *running, size_t fill, int64_t deadline_ns)
{
    defect_log *log = running->log;
    replay *replayed = &log->replayed;
    bool needs_all = running->orders_blocks[running->current.index];
    uint64_t count = shape_blocks(&log->layout.launches[running->current.index].shape);
    if (fill > 0 || !needs_all)
        count = fill > 0 ? replayed->blocks_run : 1;
    running->current.unset_fill = fills[fill];
    running->runners->write_digest = 0;
    for (uint64_t i = 0; i < count; i++) {
        if (!checked_job_run_block(running, 0, needs_all ? i : replayed->block, deadline_ns))
            return false;
        if (fill == 0 && has_read_variable(log))
            replayed->blocks_run = count = i + 1;
    }
    replayed->digests[fill] = running->runners->write_digest;
    return true;
}

/* Each fill has a process of its own, so all start from the same memory. One that crashes leaves a
 * digest like no other. */
static void replay_run(checked_job *running, int64_t deadline_ns)
{
    enum { OUT_OF_TIME = 1 };
    replay *replayed = &running->log->replayed;
    for (size_t fill = 0; fill < REPLAY_FILLS; fill++) {
        replayed->digests[fill] = fill + 1;
        running->log->has_stopped_thread = false;
        pid_t child = fork();
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            _exit(run_with_fill(running, fill, deadline_ns) ? 0 : OUT_OF_TIME);
        }
        int ending = child > 0 ? process_wait(child) : -1;
        if (child < 0 || (WIFEXITED(ending) && WEXITSTATUS(ending) == OUT_OF_TIME))
            return;
        if (fill == 0 && replayed->blocks_run == 0 && has_read_variable(running->log))
            replayed->blocks_run = 1;
        if (replayed->blocks_run == 0)
            return;
        replayed->fills_finished++;
    }
}

static ww_status check_job(checking *state, defect_log *log)
{
    WW_TRY(checked_job_load(log, STDIN_FILENO, &state->job));
    WW_TRY(thread_pool_create(&state->pool));
    state->start_ns = ww_host_time_ns();
    /* For a loop that touches no memory, and so never comes back to the engine. */
    double longest_s = fmin(fmax(log->limits.budget_s, log->limits.timeout_s), 1e8);
    set_process_alarm(log->limits.is_quick ? 2 * longest_s : longest_s + 1);
    for (job_step step = {0}; layout_next_step(&log->layout, &step);) {
        WW_TRY(checked_job_begin_step(&state->job, &step));
        if (step.number == log->replayed.step) {
            replay_run(&state->job, time_after(state, log->limits.budget_s));
            break;
        }
        check_blocks(state, &step);
        copy_variables(&state->job, state->job.current.module, false);
        if (!may_go_on(state))
            break;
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
        (size_t)facts.st_size < sizeof(defect_log) ||
        shared_memory_map(PROCESS_EXTRA_DESCRIPTOR, (size_t)facts.st_size, &shared) != WW_OK)
        return 1;
    defect_log *log = (defect_log *)shared.data;
    log->status = check_job(&state, log);
    FORMAT(log->message, "%s", ww_last_error());
    return 0;
}
