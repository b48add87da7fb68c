/* Checking the operands of a map or a reduction. */
#include "vector/operands.h"

#include "base/options_struct.h"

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
    return conceal((operand){name, ww_argument_array(array), WW_TYPE_BYTES, .is_vector = true});
}

ww_operand ww_scalar(const char *name, ww_type type, ww_argument value)
{
    return conceal((operand){name, value, .type = type});
}

ww_operand ww_table(const char *name, const ww_array *array)
{
    return conceal((operand){name, ww_argument_array(array), .is_table = true});
}

ww_operand ww_output_table(const char *name, ww_array *array)
{
    return conceal(
        (operand){name, ww_argument_array(array), .is_table = true, .is_output_table = true});
}

static ww_status read_array(const vector_call *call, operand *given)
{
    const ww_array *array = argument_array(given->value);
    if (!array)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is a NULL array", given->name);
    if (!device_is_same(array->device, call->device))
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is on another device", given->name);
    given->type = array->type;
    if (!array->is_on_host && (uintptr_t)array->pointer % element_info(array->type)->size_bytes)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is not aligned for %s", given->name,
                    element_info(array->type)->name);
    return WW_OK;
}

static ww_status read_length(vector_call *call, const operand *vector, const char **first_name)
{
    size_t count = argument_array(vector->value)->count;
    if (!*first_name) {
        *first_name = vector->name;
        call->length = count;
    }
    if (count != call->length)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` has %zu elements, but `%s` has %zu", vector->name,
                    count, *first_name, call->length);
    return WW_OK;
}

ww_status call_read(ww_device *device, const struct vector_algorithm *algorithm, const char *code,
                    const ww_operand *operands, size_t operand_count,
                    const ww_vector_options *options, vector_call *call)
{
    if (operand_count > MOST_OPERANDS)
        return FAIL(WW_ERROR_ARGUMENT, "%zu operands are too many; the limit is %d", operand_count,
                    MOST_OPERANDS);
    WW_TRY(options_struct_read(options, "ww_vector_options", &call->options, sizeof call->options));
    call->device = device;
    call->code = code;
    call->selector = NULL;
    call->algorithm = algorithm;
    call->variant = 0;
    call->length = call->options.length;
    call->reduction = WW_REDUCE_SUM;
    call->operand_count = operands ? operand_count : 0;
    const char *first_name = call->length > 0 ? "length" : NULL;
    for (size_t i = 0; i < call->operand_count; i++) {
        operand *each = memcpy(&call->operands[i], &operands[i], sizeof *each);
        if (!each->name)
            return FAIL(WW_ERROR_ARGUMENT, "operand %zu has no name", i);
        if (each->is_vector || each->is_table)
            WW_TRY(read_array(call, each));
        if (each->is_vector)
            WW_TRY(read_length(call, each, &first_name));
        if (each->type == WW_TYPE_BYTES || (size_t)each->type >= ELEMENT_TYPE_COUNT)
            return FAIL(WW_ERROR_ARGUMENT, "`%s` must have an integer or floating-point type",
                        each->name);
    }
    if (!first_name || call->operand_count == 0)
        return FAIL(WW_ERROR_ARGUMENT, "there is no vector among the operands, and so no length");
    return WW_OK;
}

ww_status call_set_reduction(vector_call *call, ww_reduction reduction)
{
    if ((size_t)reduction > WW_REDUCE_CUSTOM)
        return FAIL(WW_ERROR_ARGUMENT, "%d is not a ww_reduction", (int)reduction);
    const ww_vector_options *options = &call->options;
    if (reduction == WW_REDUCE_CUSTOM && (!options->combine || !options->identity))
        return FAIL(WW_ERROR_ARGUMENT, "a custom reduction needs both `combine` and `identity`");
    if (reduction != WW_REDUCE_CUSTOM && (options->combine || options->identity))
        return FAIL(WW_ERROR_ARGUMENT, "`combine` and `identity` are for a custom reduction only");
    call->reduction = reduction;
    return WW_OK;
}
