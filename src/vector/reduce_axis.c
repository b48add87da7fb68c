/* Reductions along an axis. reduce_axis_kernel.cuh tells how the work is divided. */
#include "runtime/pool.h"
#include "vector/reduce.h"

#include <embedded.h>

/* As in reduce_axis_entry.cuh. */
enum { TEAM_COUNT, PLAN, IS_ALIGNED, EARLIER, PARTIALS, RESULT, OWN_PARAMETERS };

/* As in reduce_axis_kernel.cuh. */
typedef struct axis_plan {
    size_t length;
    size_t inner;
    size_t columns;
    size_t fold;
    size_t strip_count;
    size_t chunk_length;
    size_t chunk_count;
    size_t block_teams;
} axis_plan;

enum {
    LANES = 4,
    BLOCK_THREADS = 256,
    BLOCK_SLOTS = LANES * BLOCK_THREADS,
    PLACED_BYTES = 16, /* a value with its index */
    IN_FLIGHT_BYTES = 64,
    MOST_PACKS = 4
};

/* A slot takes its steps one after another, so their number bounds a float sum's error. */
enum { FEWEST_STEPS = 16, MOST_STEPS = 64, HOST_STEPS = 128 };

enum { BUSY_BLOCKS = 4 /* for each multiprocessor */, NARROW_SLOTS = 16 };
enum { HOST_SLOTS = 64, HOST_BLOCK_ELEMENTS = 1 << 15 };

/* Only the packs follow the operands. They decide when values are loaded, not their order. */
static work_division divide(const vector_call *call, const code_traits *traits)
{
    if (call->device->info.is_host)
        return (work_division){1, 1, 1};
    size_t pack_bytes = 0;
    for (size_t i = 0; i < call->operand_count; i++)
        if (call->operands[i].is_vector || call->operands[i].is_table)
            pack_bytes += LANES * element_info(call->operands[i].type)->size_bytes;
    size_t packs = smaller(divide_up(IN_FLIGHT_BYTES, larger(pack_bytes, 1)), MOST_PACKS);
    return (work_division){LANES, traits->has_loop ? 1 : packs, BLOCK_THREADS};
}

const vector_algorithm reduce_axis_algorithm = {
    .title = "the reduction",
    .kernel_name = "ww_reduce_axis",
    .definitions = {embedded_reduce_kernel, embedded_reduce_axis_kernel},
    .entry = embedded_reduce_axis_entry,
    .own_parameter_count = OWN_PARAMETERS,
    .needs_value = true,
    .divide = divide};

static axis_plan cut_into_strips(size_t length, size_t inner, size_t most_columns)
{
    size_t strips = divide_up(inner, most_columns);
    size_t columns = strips == 1 ? inner : round_up(divide_up(inner, strips), LANES);
    return (axis_plan){length, inner, columns, .fold = 1, .strip_count = divide_up(inner, columns)};
}

static void cut_into_chunks(axis_plan *plan, size_t steps)
{
    plan->chunk_length = plan->fold * steps;
    plan->chunk_count = larger(divide_up(plan->length, plan->chunk_length), 1);
}

/* A team is whole threads. Beyond that it grows while its slots keep four steps each, or two if it
 * would read only part of a cache line at a time. */
static bool should_fold_again(const axis_plan *plan)
{
    size_t slots = plan->fold * plan->columns;
    size_t least_steps = slots < NARROW_SLOTS ? 2 : 4;
    return slots % LANES != 0 ||
           (2 * slots <= BLOCK_SLOTS && 2 * plan->fold * least_steps <= plan->length);
}

static axis_plan plan_for_gpu(const device_info *info, size_t outer, size_t length, size_t inner)
{
    axis_plan plan = cut_into_strips(length, inner, BLOCK_SLOTS / LANES);
    while (should_fold_again(&plan))
        plan.fold *= 2;
    size_t busy_slots = (size_t)info->multiprocessors * BUSY_BLOCKS * BLOCK_SLOTS;
    size_t steps = MOST_STEPS;
    while (steps > FEWEST_STEPS && outer * length * inner < steps * busy_slots)
        steps /= 2;
    cut_into_chunks(&plan, steps);
    plan.block_teams = BLOCK_SLOTS / (plan.fold * plan.columns);
    return plan;
}

static axis_plan plan_for_host(bool has_loop, size_t length, size_t inner)
{
    axis_plan plan = cut_into_strips(length, inner, BLOCK_SLOTS);
    while (2 * plan.fold * plan.columns <= HOST_SLOTS && 16 * plan.fold <= length)
        plan.fold *= 2;
    cut_into_chunks(&plan, HOST_STEPS);
    size_t team_elements = larger(smaller(length, plan.chunk_length), 1) * plan.columns;
    plan.block_teams = divide_up(has_loop ? HOST_SLOTS : HOST_BLOCK_ELEMENTS, team_elements);
    return plan;
}

/* Whether each thread's elements start at a multiple of LANES. */
static bool keeps_alignment(const axis_plan *plan, size_t outer)
{
    if (plan->strip_count > 1)
        return plan->inner % LANES == 0;
    return outer == 1 || plan->length * plan->inner % LANES == 0;
}

/* Reduces the code's values, or else the `earlier` stage's. Where the axis has several chunks,
 * their results are the next stage's axis. */
static ww_status run_stage(const vector_call *call, vector_launch *launch, const size_t shape[3],
                           const void *earlier, const ww_array *result)
{
    const device_info *info = &call->device->info;
    axis_plan plan = info->is_host
                         ? plan_for_host(launch->program->traits.has_loop, shape[1], shape[2])
                         : plan_for_gpu(info, shape[0], shape[1], shape[2]);
    pool_block partials = {0};
    if (plan.chunk_count > 1) {
        bool has_index = call->reduction == WW_REDUCE_ARGMIN || call->reduction == WW_REDUCE_ARGMAX;
        size_t state_bytes = has_index ? PLACED_BYTES : element_info(result->type)->size_bytes;
        partials.size_bytes = result->count * plan.chunk_count * state_bytes;
        WW_TRY(pool_take(call->device, &partials));
    }
    size_t team_count = shape[0] * plan.chunk_count * plan.strip_count;
    bool is_aligned = launch->is_aligned && keeps_alignment(&plan, shape[0]);
    launch_set(launch, TEAM_COUNT, &team_count);
    launch_set(launch, PLAN, &plan);
    launch_set(launch, IS_ALIGNED, &is_aligned);
    launch_set(launch, EARLIER, &earlier);
    launch_set(launch, PARTIALS, &partials.pointer);
    launch_set(launch, RESULT, &result->pointer);
    ww_status status = launch_finish(launch, divide_up(team_count, plan.block_teams));
    if (!partials.pointer)
        return status;
    /* Later stages read no operand, so none is brought from the host again. */
    host_visit_begin(&launch->visit, false);
    const size_t remaining[3] = {shape[0], plan.chunk_count, shape[2]};
    if (status == WW_OK)
        status = run_stage(call, launch, remaining, partials.pointer, result);
    pool_give(call->device, partials);
    return status;
}

static ww_status check_shape(const size_t shape[3], size_t length)
{
    size_t kept;
    size_t all;
    if (__builtin_mul_overflow(shape[0], shape[2], &kept) ||
        __builtin_mul_overflow(kept, shape[1], &all) || all > INT64_MAX / PLACED_BYTES)
        return FAIL(WW_ERROR_ARGUMENT, "the shape (%zu, %zu, %zu) is too large", shape[0], shape[1],
                    shape[2]);
    if (all != length)
        return FAIL(WW_ERROR_ARGUMENT,
                    "the shape (%zu, %zu, %zu) has %zu elements, but the vectors have %zu",
                    shape[0], shape[1], shape[2], all, length);
    return WW_OK;
}

ww_status ww_reduce_axis(ww_device *device, ww_reduction reduction, const char *code,
                         const ww_operand *operands, size_t operand_count,
                         const ww_vector_options *options, const size_t shape[3], ww_array **result)
{
    REQUIRE(device);
    REQUIRE(code);
    REQUIRE(shape);
    REQUIRE(result);
    vector_call call;
    vector_launch launch;
    WW_TRY(
        call_read(device, &reduce_axis_algorithm, code, operands, operand_count, options, &call));
    WW_TRY(check_shape(shape, call.length));
    WW_TRY(reduction_choose(&call, reduction, shape[1] == 0 ? "the runs along the axis" : NULL));
    WW_TRY(launch_prepare(&call, &launch));
    WW_TRY(refuse_assignments(&call, &launch));
    ww_array *created;
    WW_TRY(ww_array_create(device, program_result(launch.program)->type, shape[0] * shape[2],
                           &created));
    ww_status status = created->count > 0 ? run_stage(&call, &launch, shape, NULL, created) : WW_OK;
    if (status == WW_OK)
        *result = created;
    else
        ww_array_free(created);
    return status;
}
