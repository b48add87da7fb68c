/* Checking the operands of a map or a reduction, and packing them for its kernel. */
#include "base/options_struct.h"
#include "vector/programs.h"

#include <string.h>

_Static_assert(sizeof(operand) <= sizeof(ww_operand), "an operand must fit its public form");

static ww_operand conceal(operand plain)
{
    ww_operand concealed = {0};
    memcpy(&concealed, &plain, sizeof plain);
    return concealed;
}

ww_operand ww_vector(const char *name, const ww_array *array)
{
    return conceal((operand){name, ww_argument_array(array), WW_TYPE_BYTES, true});
}

ww_operand ww_scalar(const char *name, ww_type type, ww_argument value)
{
    return conceal((operand){name, value, type, false});
}

static ww_status read_vector(vector_call *call, operand *vector, const char **first_name)
{
    const ww_array *array = argument_array(vector->value);
    if (!array)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is a NULL array", vector->name);
    if (!device_is_same(array->device, call->device))
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is on another device", vector->name);
    vector->type = array->type;
    if (!*first_name) {
        *first_name = vector->name;
        call->length = array->count;
    }
    if (array->count != call->length)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` has %zu elements, but `%s` has %zu", vector->name,
                    array->count, *first_name, call->length);
    if (!array->is_on_host && (uintptr_t)array->pointer % element_info(array->type)->size_bytes)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is not aligned for %s", vector->name,
                    element_info(array->type)->name);
    return WW_OK;
}

ww_status call_read(ww_device *device, const char *code, const ww_operand *operands,
                    size_t operand_count, const ww_vector_options *options, vector_call *call)
{
    if (operand_count > MOST_OPERANDS)
        return FAIL(WW_ERROR_ARGUMENT, "%zu operands are too many; the limit is %d", operand_count,
                    MOST_OPERANDS);
    WW_TRY(options_struct_read(options, "ww_vector_options", &call->options, sizeof call->options));
    call->device = device;
    call->code = code;
    call->is_reduction = false;
    call->reduction = WW_REDUCE_SUM;
    call->operand_count = operands ? operand_count : 0;
    const char *first_name = NULL;
    for (size_t i = 0; i < call->operand_count; i++) {
        operand *each = memcpy(&call->operands[i], &operands[i], sizeof *each);
        if (!each->name)
            return FAIL(WW_ERROR_ARGUMENT, "operand %zu has no name", i);
        if (each->is_vector)
            WW_TRY(read_vector(call, each, &first_name));
        if (each->type == WW_TYPE_BYTES || (size_t)each->type >= ELEMENT_TYPE_COUNT)
            return FAIL(WW_ERROR_ARGUMENT, "`%s` must have an integer or floating-point type",
                        each->name);
    }
    if (!first_name)
        return FAIL(WW_ERROR_ARGUMENT, "there is no vector among the operands, and so no length");
    return WW_OK;
}

/* A thread loads all of its elements before it stores any, so only an exact match is safe. */
static ww_status check_output(const vector_call *call, const code_traits *traits, size_t index)
{
    const operand *output = &call->operands[index];
    const ww_array *written = argument_array(output->value);
    if (written->transfer == WW_TRANSFER_OUT && traits->is_updated[index])
        return FAIL(WW_ERROR_ARGUMENT,
                    "`%s` is marked as an output only, but the code reads its old value\n"
                    "  pass it unmarked, so that it is copied in too, or assign to it first",
                    output->name);
    for (size_t i = 0; i < call->operand_count; i++) {
        const operand *other = &call->operands[i];
        const ww_array *array = argument_array(other->value);
        if (i == index || !other->is_vector || !arrays_overlap(written, array))
            continue;
        if (traits->is_written[i])
            return FAIL(WW_ERROR_ARGUMENT, "the outputs `%s` and `%s` overlap", output->name,
                        other->name);
        if (written->pointer != array->pointer || array_bytes(written) != array_bytes(array))
            return FAIL(WW_ERROR_ARGUMENT,
                        "the output `%s` partly overlaps `%s`, so the result would depend on the "
                        "order of elements\n  copy one of them first",
                        output->name, other->name);
    }
    return WW_OK;
}

static ww_status pack_operand(const vector_call *call, size_t index, vector_launch *launch)
{
    const vector_program *program = launch->program;
    const operand *given = &call->operands[index];
    const parameter *wanted = &program->kernel.signature.parameters[program->first_operand + index];
    if (!given->is_vector) {
        if (!argument_pack_number(wanted, given->value,
                                  launch->packed.bytes + wanted->offset_bytes))
            return FAIL(WW_ERROR_ARGUMENT, "`%s` is %s, but was given %s", given->name,
                        element_info(given->type)->name, ww_last_error());
        return WW_OK;
    }
    const ww_array *array = argument_array(given->value);
    if (program->traits.is_written[index])
        WW_TRY(check_output(call, &program->traits, index));
    size_t pack_bytes = program->division.lanes * element_info(array->type)->size_bytes;
    /* A host array's stand-in is at least as well aligned as the array. */
    launch->is_aligned &= (uintptr_t)array->pointer % smaller(pack_bytes, 16) == 0;
    launch_set(launch, program->first_operand + index, &array->pointer);
    host_visit_add(&launch->visit, array, wanted, true);
    return array_check_use(array, wanted, given->name);
}

ww_status launch_prepare(const vector_call *call, vector_launch *launch)
{
    WW_TRY(program_find(call, &launch->program));
    launch->is_aligned = true;
    host_visit_begin(&launch->visit, false);
    for (size_t i = 0; i < call->operand_count; i++)
        WW_TRY(pack_operand(call, i, launch));
    return WW_OK;
}

void launch_set(vector_launch *launch, size_t index, const void *value)
{
    const parameter *slot = &launch->program->kernel.signature.parameters[index];
    memcpy(launch->packed.bytes + slot->offset_bytes, value, slot->size_bytes);
}

ww_status launch_finish(vector_launch *launch, size_t block_count)
{
    vector_program *program = launch->program;
    if (block_count > INT32_MAX)
        return FAIL(WW_ERROR_ARGUMENT, "the vectors need more blocks than a grid holds");
    launch_shape shape = {.grid = {(uint32_t)block_count, 1, 1},
                          .block = {(uint32_t)program->division.block_threads, 1, 1}};
    return host_visit_launch(&launch->visit, &program->kernel, &shape, launch->packed.bytes, NULL);
}
