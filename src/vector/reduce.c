/* Reductions, and the numbers that they give. */
#include "vector/reduce.h"

#include "runtime/staging.h"

#include <embedded.h>
#include <math.h>
#include <string.h>

/* As in reduce_entry.cuh. */
enum { COUNT, BLOCK_TILES, IS_ALIGNED, SCRATCH, RESULT, OWN_PARAMETERS };

const vector_algorithm reduce_algorithm = {.title = "the reduction",
                                           .kernel_name = "ww_reduce",
                                           .definitions = {embedded_reduce_kernel},
                                           .entry = embedded_reduce_entry,
                                           .own_parameter_count = OWN_PARAMETERS,
                                           .needs_value = true,
                                           .divide = divide_into_packs};

/* More blocks even out the load, and fewer spend less on their own results. */
enum { WAVES = 2, HOST_BLOCKS = 1024, HOST_LEAST_BLOCK_TILES = 256 };

static size_t count_block_tiles(const device_info *info, const vector_program *program,
                                size_t tiles)
{
    /* The host's order does not depend on how many cores the process was given. */
    if (info->is_host)
        return larger(divide_up(tiles, HOST_BLOCKS),
                      program->traits.has_loop ? 1 : HOST_LEAST_BLOCK_TILES);
    size_t wave_blocks = (size_t)info->multiprocessors * (size_t)info->multiprocessor_threads /
                         program->division.block_threads;
    return larger(divide_up(tiles, smaller(WAVES * wave_blocks, MOST_REDUCING_BLOCKS)), 1);
}

ww_status reduction_choose(vector_call *call, ww_reduction reduction, const char *if_empty)
{
    static const char *const without_identity[] = {[WW_REDUCE_MIN] = "min",
                                                   [WW_REDUCE_MAX] = "max",
                                                   [WW_REDUCE_ARGMIN] = "argmin",
                                                   [WW_REDUCE_ARGMAX] = "argmax",
                                                   [WW_REDUCE_CUSTOM] = NULL};
    WW_TRY(call_set_reduction(call, reduction));
    if (if_empty && without_identity[reduction])
        return FAIL(WW_ERROR_ARGUMENT, "%s are empty, so they have no %s", if_empty,
                    without_identity[reduction]);
    return WW_OK;
}

ww_status refuse_assignments(const vector_call *call, const vector_launch *launch)
{
    for (size_t i = 0; i < call->operand_count; i++)
        if (launch->program->traits.is_written[i])
            return FAIL(WW_ERROR_ARGUMENT,
                        "the code assigns to `%s`, but here it may only give a value\n"
                        "  assign in a map first",
                        call->operands[i].name);
    return WW_OK;
}

static ww_status prepare(vector_call *call, ww_reduction reduction, vector_launch *launch)
{
    WW_TRY(reduction_choose(call, reduction, call->length == 0 ? "the vectors" : NULL));
    return launch_prepare(call, launch);
}

static ww_status run(const vector_call *call, vector_launch *launch, void *result)
{
    work_division division = launch->program->division;
    size_t tiles =
        divide_up(call->length, division.block_threads * division.packs * division.lanes);
    size_t block_tiles = count_block_tiles(&call->device->info, launch->program, tiles);
    /* A host's launch can fail half way and spoil the counter, but it ends within this call. */
    _Alignas(16) uint32_t on_host[1 + HOST_BLOCKS][4];
    on_host[0][0] = 0;
    void *scratch = call->device->info.is_host ? on_host : reduction_scratch(call->device);
    launch_set(launch, COUNT, &call->length);
    launch_set(launch, BLOCK_TILES, &block_tiles);
    launch_set(launch, IS_ALIGNED, &launch->is_aligned);
    launch_set(launch, SCRATCH, &scratch);
    launch_set(launch, RESULT, &result);
    return launch_finish(launch, larger(divide_up(tiles, block_tiles), 1));
}

/* The kernel writes the result straight to the host. */
static ww_status run_to_host(const vector_call *call, vector_launch *launch, void *result)
{
    void *block;
    WW_TRY(mapped_take(call->device, &block));
    ww_status status = run(call, launch, block);
    bool has_waited = launch->visit.count > 0;
    if (status == WW_OK && !has_waited)
        status = stream_wait(call->device, NULL);
    if (status == WW_OK)
        memcpy(result, block, element_info(program_result(launch->program)->type)->size_bytes);
    mapped_give(call->device, block);
    return status;
}

ww_status ww_reduce(ww_device *device, ww_reduction reduction, const char *code,
                    const ww_operand *operands, size_t operand_count,
                    const ww_vector_options *options, ww_number *result)
{
    REQUIRE(device);
    REQUIRE(code);
    REQUIRE(result);
    vector_call call;
    vector_launch launch;
    WW_TRY(call_read(device, &reduce_algorithm, code, operands, operand_count, options, &call));
    WW_TRY(prepare(&call, reduction, &launch));
    *result = (ww_number){{program_result(launch.program)->type, 0}};
    return run_to_host(&call, &launch, &result->opaque[1]);
}

static ww_status check_result(const vector_call *call, ww_type type, const ww_array *result)
{
    if (result->is_on_host || !device_is_same(result->device, call->device))
        return FAIL(WW_ERROR_ARGUMENT, "the result's array is not on the device");
    if (array_is_input_only(result))
        return FAIL(WW_ERROR_ARGUMENT, "the result's array is read-only");
    if (result->type != type || result->count != 1)
        return FAIL(WW_ERROR_ARGUMENT, "the result is one %s, but its array has %zu of %s",
                    element_info(type)->name, result->count, element_info(result->type)->name);
    return WW_OK;
}

ww_status ww_reduce_into(ww_device *device, ww_reduction reduction, const char *code,
                         const ww_operand *operands, size_t operand_count,
                         const ww_vector_options *options, ww_array *result)
{
    REQUIRE(device);
    REQUIRE(code);
    REQUIRE(result);
    vector_call call;
    vector_launch launch;
    WW_TRY(call_read(device, &reduce_algorithm, code, operands, operand_count, options, &call));
    WW_TRY(prepare(&call, reduction, &launch));
    WW_TRY(check_result(&call, program_result(launch.program)->type, result));
    return run(&call, &launch, result->pointer);
}

/* opaque[0] is the type, and opaque[1] starts with one element of it. */
ww_type ww_number_type(ww_number value)
{
    return (ww_type)value.opaque[0];
}

static number exact_value(ww_number value)
{
    return element_get(ww_number_type(value), &value.opaque[1], 0);
}

static uint64_t bits_as(ww_number value, ww_type wanted)
{
    number exact = exact_value(value);
    if (!element_info(ww_number_type(value))->is_float)
        return integer_bits(exact);
    const element_type *range = element_info(wanted);
    return isnan(exact) ? 0 : integer_bits(fminl(fmaxl(exact, range->lowest), range->highest));
}

double ww_number_float(ww_number value)
{
    return (double)exact_value(value);
}

int64_t ww_number_int(ww_number value)
{
    return (int64_t)bits_as(value, WW_TYPE_INT64);
}

uint64_t ww_number_uint(ww_number value)
{
    return bits_as(value, WW_TYPE_UINT64);
}
