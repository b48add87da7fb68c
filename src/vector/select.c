/* Selections: by a predicate, and of the first of each run. */
#include "vector/select.h"

#include "runtime/pool.h"
#include "runtime/staging.h"

#include <embedded.h>
#include <string.h>
#include <warpwatch/scan.h>

/* As in select_entry.cuh and select_kernel.cuh. */
enum { COUNT, PART_ELEMENTS, SCRATCH, RESULT, OWN_PARAMETERS };
enum { BY_PREDICATE, FIRST_OF_RUNS };
enum { GROUP_PARTS = 128, MOST_GROUPS = 256 };

enum {
    IN_FLIGHT_BYTES = 128,
    HEAVY_CODE_BYTES = 700,
    LONG_FUNCTION_BYTES = 250,
    MOST_PACKS = 16,
    HOST_LEAST_PART_ELEMENTS = 16384
};

/* Roughly how long the code would be with its mathematical functions written out. */
static size_t weigh(const char *code)
{
    static const char *const long_functions[] = {"sin", "cos", "tan",   "pow", "log",
                                                 "exp", "erf", "gamma", "fmod"};
    size_t size_bytes = strlen(code);
    for (size_t i = 0; i < COUNT_OF(long_functions); i++)
        for (const char *use = code; (use = strstr(use, long_functions[i])); use++)
            size_bytes += LONG_FUNCTION_BYTES;
    return size_bytes;
}

size_t count_packs_in_flight(const vector_call *call, const code_traits *traits, size_t lanes,
                             size_t most)
{
    size_t code_bytes = weigh(call->code) + (call->selector ? weigh(call->selector) : 0);
    if (traits->has_loop || code_bytes > HEAVY_CODE_BYTES)
        return 1;
    size_t pack_bytes = 0;
    for (size_t i = 0; i < call->operand_count; i++)
        if (call->operands[i].is_vector)
            pack_bytes += lanes * element_info(call->operands[i].type)->size_bytes;
    size_t packs = most;
    while (packs > 1 && packs * pack_bytes > IN_FLIGHT_BYTES)
        packs /= 2;
    return packs;
}

static work_division divide(const vector_call *call, const code_traits *traits)
{
    if (call->device->info.is_host)
        return (work_division){1, 1, 1};
    return (work_division){1, count_packs_in_flight(call, traits, 1, MOST_PACKS),
                           DEFAULT_BLOCK_THREADS};
}

const vector_algorithm select_algorithm = {
    .title = "the selection",
    .kernel_name = "ww_select",
    .definitions = {embedded_reduce_kernel, embedded_runs, embedded_select_kernel},
    .entry = embedded_select_entry,
    .own_parameter_count = OWN_PARAMETERS,
    .needs_value = true,
    .only_reads = true,
    .divide = divide};

/* With no `result`, it counts. */
static ww_status run(const vector_call *call, vector_launch *launch, void *scratch, void *result)
{
    bool is_host = call->device->info.is_host;
    work_division division = launch->program->division;
    size_t step = is_host ? HOST_LEAST_PART_ELEMENTS : division.packs * WARP_THREADS;
    size_t part_elements =
        round_up(divide_up(call->length, (size_t)GROUP_PARTS * MOST_GROUPS), step);
    size_t threads = divide_up(call->length, part_elements) * (is_host ? 1 : WARP_THREADS);
    launch_set(launch, COUNT, &call->length);
    launch_set(launch, PART_ELEMENTS, &part_elements);
    launch_set(launch, SCRATCH, &scratch);
    launch_set(launch, RESULT, &result);
    return launch_finish(launch, divide_up(threads, division.block_threads));
}

static ww_status count_kept(const vector_call *call, vector_launch *launch, void *scratch,
                            uint64_t *count)
{
    ww_device *device = call->device;
    WW_TRY(device->backend->set_bytes(device->state, scratch, 0,
                                      (1 + MOST_GROUPS) * sizeof(uint64_t)));
    WW_TRY(run(call, launch, scratch, NULL));
    return staging_download(device, count, scratch, sizeof *count);
}

static ww_status select_kept(const vector_call *call, ww_array **result)
{
    vector_launch launch;
    WW_TRY(launch_prepare(call, &launch));
    ww_type type = program_result(launch.program)->type;
    if (call->length == 0)
        return ww_array_create(call->device, type, 0, result);
    pool_block scratch = {.size_bytes = (1 + MOST_GROUPS * (1 + GROUP_PARTS)) * sizeof(uint64_t)};
    WW_TRY(pool_take(call->device, &scratch));

    uint64_t count = 0;
    ww_array *created = NULL;
    ww_status status = count_kept(call, &launch, scratch.pointer, &count);
    if (status == WW_OK)
        status = ww_array_create(call->device, type, count, &created);
    if (status == WW_OK && count > 0)
        status = launch_prepare(call, &launch);
    if (status == WW_OK && count > 0)
        status = run(call, &launch, scratch.pointer, created->pointer);
    pool_give(call->device, scratch);
    if (status == WW_OK)
        *result = created;
    else
        ww_array_free(created);
    return status;
}

ww_status select_first_of_runs(const vector_call *call, ww_array **result)
{
    vector_call selection = *call;
    selection.algorithm = &select_algorithm;
    selection.variant = FIRST_OF_RUNS;
    selection.reduction = WW_REDUCE_SUM;
    return select_kept(&selection, result);
}

ww_status ww_select(ww_device *device, const char *code, const char *predicate,
                    const ww_operand *operands, size_t operand_count,
                    const ww_vector_options *options, ww_array **result)
{
    REQUIRE(device);
    REQUIRE(code);
    REQUIRE(predicate);
    REQUIRE(result);
    vector_call call;
    WW_TRY(call_read(device, &select_algorithm, code, operands, operand_count, options, &call));
    call.variant = BY_PREDICATE;
    call.selector = predicate;
    call.selector_name = "predicate";
    return select_kept(&call, result);
}

ww_status ww_unique(ww_device *device, const char *code, const ww_operand *operands,
                    size_t operand_count, const ww_vector_options *options, ww_array **result)
{
    REQUIRE(device);
    REQUIRE(code);
    REQUIRE(result);
    vector_call call;
    WW_TRY(call_read(device, &select_algorithm, code, operands, operand_count, options, &call));
    return select_first_of_runs(&call, result);
}
