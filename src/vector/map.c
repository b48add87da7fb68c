/* Maps. */
#include "vector/programs.h"

#include <embedded.h>

/* As in map_entry.cuh. */
enum { COUNT, PACK_COUNT, RESULT, OWN_PARAMETERS };

const vector_algorithm map_algorithm = {.title = "the map",
                                        .kernel_name = "ww_map",
                                        .definitions = {embedded_map_kernel},
                                        .entry = embedded_map_entry,
                                        .own_parameter_count = OWN_PARAMETERS,
                                        .divide = divide_into_packs};

enum { EVEN_LOAD_WAVES = 16 };

/* Code with a loop is bound by arithmetic, and gains more from many threads than from wide
 * accesses, unless there are plenty either way. */
static size_t count_packs(const vector_call *call, const vector_launch *launch)
{
    const device_info *info = &call->device->info;
    size_t packs = call->length / launch->program->division.lanes;
    size_t wave_threads = (size_t)info->multiprocessors * (size_t)info->multiprocessor_threads;
    bool has_too_few = launch->program->traits.has_loop && packs < EVEN_LOAD_WAVES * wave_threads;
    return launch->is_aligned && !has_too_few ? packs : 0;
}

static ww_status run(const vector_call *call, vector_launch *launch, void *result)
{
    if (call->length == 0)
        return WW_OK;
    work_division division = launch->program->division;
    size_t packs = count_packs(call, launch);
    launch_set(launch, COUNT, &call->length);
    launch_set(launch, PACK_COUNT, &packs);
    launch_set(launch, RESULT, &result);
    size_t threads = packs + (call->length - packs * division.lanes);
    return launch_finish(launch, divide_up(threads, division.block_threads));
}

ww_status ww_map(ww_device *device, const char *code, const ww_operand *operands,
                 size_t operand_count, const ww_vector_options *options, ww_array **result)
{
    REQUIRE(device);
    REQUIRE(code);
    vector_call call;
    vector_launch launch;
    WW_TRY(call_read(device, &map_algorithm, code, operands, operand_count, options, &call));
    WW_TRY(launch_prepare(&call, &launch));
    ww_type type = program_result(launch.program)->type;
    ww_array *created = NULL;
    if (type != WW_TYPE_BYTES && !result)
        return FAIL(WW_ERROR_ARGUMENT, "the code has a value, and `result` is NULL\n"
                                       "  give it a place, or assign the value to a vector");
    if (type != WW_TYPE_BYTES)
        WW_TRY(ww_array_create(device, type, call.length, &created));
    ww_status status = run(&call, &launch, created ? created->pointer : NULL);
    if (status != WW_OK)
        ww_array_free(created);
    else if (result)
        *result = created;
    return status;
}
