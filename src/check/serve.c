/* The checker's process: it runs as many of a job's blocks as its limits allow, and ends. */
#include "check/serve.h"

#include "backend/backend.h"
#include "backend/cpu/function.h"
#include "base/process.h"
#include "check/captured_arrays.h"
#include "check/job_log.h"
#include "check/replay.h"
#include "check/runners.h"
#include "check/value_flow.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_TURNS = 2, MOST_QUICK_BLOCKS_BY_NUMBER = 64 };

/* Of its budget, what a quick check spends on blocks after the leading ones. */
static const double quick_share = 0.1;

enum { MOST_LEADING_BLOCKS = 7 };

/* Its modules, its arrays, and the launch in hand. This process frees nothing. */
typedef struct checked_job {
    job_log *log;
    global_memory global;
    bool is_variable_set[MOST_BUFFERS];
    cpu_function *functions[MOST_LAUNCHES];
    module_memory modules[MOST_LAUNCHES];
    bool orders_blocks[MOST_LAUNCHES]; /* a block may wait for those before it */

    checked_launch current;
    void *arguments[MOST_PARAMETERS];
} checked_job;

static ww_status list_variables(cpu_function *function, region_list *variables)
{
    const kernel_signature *signature = function->signature;
    for (size_t i = 0; i < signature->variable_count; i++) {
        const parameter *value = &signature->variables[i].value;
        void *address;
        WW_TRY(cpu_find_variable(NULL, function, signature->variables[i].symbol, &address));
        region array = {
            .space = SPACE_VARIABLE, .start = (uintptr_t)address, .size_bytes = value->size_bytes};
        array.item_bytes = value->type == WW_TYPE_BYTES ? 0 : element_info(value->type)->size_bytes;
        array.is_constant_memory = signature->variables[i].is_constant_memory;
        FORMAT(array.name, "%s", value->name);
        WW_TRY(LIST_PUSH(variables, array));
    }
    return WW_OK;
}

/* `inputs` is the descriptor of the job's snapshot. */
static ww_status checked_job_load(job_log *log, int inputs, checked_job *loaded)
{
    loaded->log = log;
    const char *images = (const char *)(log + 1);
    for (size_t i = 0; i < log->layout.launch_count; i++) {
        byte_span image = {images, log->image_bytes[i]};
        images += image.size;
        void *function;
        WW_TRY(cpu_load(NULL, image, &log->signatures[i], &function, &(kernel_resources){0}));
        loaded->functions[i] = function;
        *loaded->functions[i]->undefined = log->found.undefined;
        WW_TRY(list_variables(function, &loaded->modules[i].variables));
        WW_TRY(module_memory_read(loaded->functions[i]->library, image, &loaded->modules[i]));
        loaded->orders_blocks[i] = loaded->functions[i]->is_lock_step ||
                                   value_flow_orders_blocks(&loaded->modules[i].text);
        log->found.uses_heap |= loaded->modules[i].uses_heap;
    }
    WW_TRY(global_memory_create(&log->layout, inputs, &loaded->global));
    return captured_arrays_arrange(&log->layout, &loaded->global);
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
        void *in_job = (void *)running->global.arrays.items[buffer].bounds.start;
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
        region *array = &running->global.arrays.items[step->holders[place->buffer]].bounds;
        FORMAT(array->name, "%s", running->log->layout.buffers[place->buffer].name);
        uintptr_t address = captured_arrays_address(&running->log->layout, &running->global,
                                                    step->holders[place->buffer]);
        memcpy(launch->parameters.bytes + place->position_bytes, &address, sizeof address);
    }
    FOR_EACH (global_array, array, running->global.arrays) {
        array->constant_step = step->number;
        array->vector_bytes = 0;
        array->is_restricted = false;
    }
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *pointer = &signature->slots[i];
        if (!pointer->is_pointer)
            continue;
        size_t buffer = step->holders[launch_buffer_of(launch, pointer)];
        global_array *array =
            &running->global.arrays.items[captured_arrays_holder(&running->log->layout, buffer)];
        array->is_restricted = pointer->is_restricted;
        if (!pointer->is_const)
            array->constant_step = 0;
        if (pointer->type == WW_TYPE_BYTES || pointer->lanes < 2 ||
            layout_is_joined(&running->log->layout, buffer))
            continue;
        size_t vector_bytes = pointer->lanes * element_info(pointer->type)->size_bytes;
        array->bounds.item_bytes = vector_bytes;
        array->vector_bytes = pointer->lanes == 3 ? 0 : vector_bytes;
    }
}

static ww_status checked_job_begin_step(checked_job *running, const job_step *step)
{
    job_log *log = running->log;
    job_launch *launch = &log->layout.launches[step->launch];
    module_memory *module = &running->modules[step->launch];
    const cpu_function *function = running->functions[step->launch];
    module_memory_set_dynamic(module, NULL, launch->shape.shared_bytes);
    running->current = (checked_launch){.log = &log->found,
                                        .index = step->launch,
                                        .step = step->number,
                                        .shape = launch->shape,
                                        .entry = function->entry,
                                        .arguments = running->arguments,
                                        .parameters = launch->parameters.bytes,
                                        .global = &running->global,
                                        .module = module,
                                        .is_lock_step = function->is_lock_step,
                                        .is_cooperative = function->is_cooperative,
                                        .has_structs = function->signature->members.has_structs};
    if (!log->limits.is_quick && step->number <= log->layout.launch_count) {
        running->current.counts = &log->counts[step->launch];
        running->current.budget =
            log->limits.counting.blocks > 0 ? log->limits.counting : budget_beside_check;
    }
    bind_arrays(running, step, launch);
    signature_locate_parameters(function->signature, launch->parameters.bytes, running->arguments);
    copy_variables(running, module, true);
    return runners_begin_launch(&running->current);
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
    job_log *log = state->job.log;
    const check_limits *limits = &log->limits;
    uint64_t block;
    if (!block_order_at(&state->order, turn, &block))
        return true;
    bool may_run_on = turn < FIRST_TURNS && log->found.steps_begun == 1 && limits->timeout_s > 0;
    int64_t deadline_ns = time_after(state, may_run_on ? limits->timeout_s : limits->budget_s);
    watch_mode mode = runners_mode_of(WATCH_ALL, block);
    bool has_ended = runners_run_block(thread, (block_turn){block, mode, deadline_ns});
    log->found.blocks_checked += has_ended;
    if (!has_ended && may_run_on)
        log->found.has_timed_out = true;
    bool is_next_spare = state->is_sample && turn + 1 >= state->order.leading_count;
    double budget_s = limits->budget_s * (is_next_spare ? quick_share : 1);
    return turn == 0 || ww_host_time_ns() < time_after(state, budget_s);
}

/* Where blocks went by their number and the time ran out, the last is still worth a look. */
static void check_last_block(checking *state)
{
    enum { ALLOWED_NS = 500000000 };
    uint64_t last = state->order.block_count - 1;
    state->job.log->found.blocks_checked +=
        runners_run_block(0, (block_turn){last, WATCH_ALL, ww_host_time_ns() + ALLOWED_NS});
}

/* Its blocks wait for each other, so all of them run, or none. */
static ww_status check_together(checking *state)
{
    job_log *log = state->job.log;
    bool may_run_on = log->found.steps_begun == 0 && log->limits.timeout_s > 0;
    uint64_t block_count = shape_blocks(&state->job.current.shape);
    log->found.steps_begun++;
    log->found.blocks_begun += block_count;
    bool has_ended;
    WW_TRY(runners_run_together(
        WATCH_ALL, time_after(state, may_run_on ? log->limits.timeout_s : log->limits.budget_s),
        &has_ended));
    log->found.blocks_checked += has_ended ? block_count : 0;
    log->found.has_timed_out = !has_ended && may_run_on;
    return WW_OK;
}

/* A later kernel can be checked only after all of this one. */
static void check_blocks(checking *state, const job_step *step)
{
    job_log *log = state->job.log;
    const launch_shape *shape = &log->layout.launches[step->launch].shape;
    bool orders_blocks = state->job.orders_blocks[step->launch];
    state->is_sample = log->limits.is_quick && step->launch + 1 == log->layout.launch_count &&
                       !(orders_blocks && shape_blocks(shape) <= MOST_QUICK_BLOCKS_BY_NUMBER);
    state->order = block_order_create(shape, orders_blocks && !state->is_sample);
    log->found.steps_begun++;
    log->found.blocks_begun += state->order.block_count;
    uint64_t turns = state->order.leading_count +
                     (orders_blocks && state->is_sample ? 0 : state->order.block_count);
    uint64_t begun = thread_pool_run(state->pool, turns, check_block, state);
    if (orders_blocks && !log->limits.is_quick && begun < turns)
        check_last_block(state);
}

/* The first, the last, and then those between, evenly spread. */
static uint64_t sampled_block(uint64_t turn, uint64_t block_count)
{
    if (turn < 2)
        return turn * (block_count - 1);
    uint64_t between = block_count - 2;
    return 1 + (turn - 1) * spreading_stride(between) % between;
}

/* A grid may be far larger than its data, and idle blocks are quick to count. */
static bool has_room_in_sample(const checked_launch *launch, uint64_t blocks_begun)
{
    enum { MOST_BLOCKS_FOR_A_BUSY_ONE = 64 };
    uint64_t busy_blocks = launch->counts->busy_blocks;
    uint64_t wanted_blocks = busy_blocks > 0 ? launch->budget.blocks : 1;
    return busy_blocks < wanted_blocks &&
           blocks_begun < MOST_BLOCKS_FOR_A_BUSY_ONE * wanted_blocks &&
           launch->counts->events < launch->budget.launch_events;
}

/* On one thread and in a fixed order, so that the sample is the same each time. */
static void count_blocks(const checking *state)
{
    const checked_launch *launch = &state->job.current;
    uint64_t block_count = shape_blocks(&launch->shape);
    int64_t deadline_ns = time_after(state, state->job.log->limits.budget_s);
    bool is_by_number = state->job.orders_blocks[0] && !launch->is_lock_step;
    for (uint64_t turn = 0; turn < block_count && has_room_in_sample(launch, turn); turn++) {
        uint64_t block = is_by_number ? turn : sampled_block(turn, block_count);
        if (!runners_run_block(0, (block_turn){block, WATCH_COUNTS, deadline_ns}))
            return;
    }
}

/* A launch that ran in part leaves the next one inputs that the job would never give it. */
static bool may_go_on(const checking *state)
{
    const job_log *log = state->job.log;
    return log->found.blocks_checked == log->found.blocks_begun && !log->found.has_stopped_thread &&
           ww_host_time_ns() < time_after(state, log->limits.budget_s);
}

/* For a loop that touches no memory, and so never comes back to the engine. */
static void set_alarm(const checking *state)
{
    const check_limits *limits = &state->job.log->limits;
    double longest_s = fmin(fmax(limits->budget_s, limits->timeout_s), 1e8);
    double spent_s = (double)(ww_host_time_ns() - state->start_ns) / 1e9;
    set_process_alarm(fmax(longest_s - spent_s, 0) + (limits->is_quick ? longest_s : 1));
}

/* Replays have time of their own. */
static void judge_unset_reads(checking *state)
{
    int64_t start_ns = ww_host_time_ns();
    set_process_alarm(0);
    replay_judge(&state->job.current, fmax(state->job.log->limits.budget_s, 1), NULL);
    state->start_ns += ww_host_time_ns() - start_ns;
    set_alarm(state);
}

static ww_status check_job(checking *state, job_log *log)
{
    WW_TRY(checked_job_load(log, STDIN_FILENO, &state->job));
    WW_TRY(thread_pool_create(&state->pool));
    state->start_ns = ww_host_time_ns();
    set_alarm(state);
    for (job_step step = {0}; layout_next_step(&log->layout, &step);) {
        WW_TRY(checked_job_begin_step(&state->job, &step));
        if (log->limits.counting.blocks > 0)
            count_blocks(state);
        else if (state->job.current.is_cooperative)
            WW_TRY(check_together(state));
        else
            check_blocks(state, &step);
        if (replay_is_wanted())
            judge_unset_reads(state);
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
    if (fstat(PROCESS_EXTRA_DESCRIPTOR, &facts) != 0 || (size_t)facts.st_size < sizeof(job_log) ||
        shared_memory_map(PROCESS_EXTRA_DESCRIPTOR, (size_t)facts.st_size, &shared) != WW_OK)
        return 1;
    job_log *log = (job_log *)shared.data;
    log->found.status = check_job(&state, log);
    FORMAT(log->found.message, "%s", ww_last_error());
    return 0;
}
