/* Turning a piece of code into an array, for work that reads its values more than once. */
#include "vector/pieces.h"

#include "source/tokens.h"
#include "vector/reduce.h"

/* NULL also if an operand seems to be unused, which is for a map to judge. */
static const ww_array *vector_named(const vector_call *call, const char *other)
{
    const ww_array *named = NULL;
    for (const operand *each = call->operands; each < call->operands + call->operand_count;
         each++) {
        if (each->is_vector && string_equal(call->code, each->name))
            named = argument_array(each->value);
        else if (!other || !span_has_word(string_span(other), each->name))
            return NULL;
    }
    return named;
}

/* A map refuses an operand that nothing names, and takes a macro's word for it. */
static void write_preamble(const vector_call *call, const char *other, text *preamble)
{
    text_add(preamble, call->options.preamble ? call->options.preamble : "");
    text_add(preamble, "\n#define WW_USED_ELSEWHERE");
    for (size_t i = 0; i < call->operand_count; i++)
        if (span_has_word(string_span(other), call->operands[i].name))
            text_printf(preamble, " %s", call->operands[i].name);
}

static ww_status map_values(const code_inputs *inputs, const vector_call *call, ww_array **values)
{
    vector_launch launch;
    WW_TRY(launch_prepare(call, &launch));
    WW_TRY(refuse_assignments(call, &launch));
    if (program_result(launch.program)->type == WW_TYPE_BYTES)
        return FAIL(WW_ERROR_ARGUMENT, "the code has no value: give an expression, or statements "
                                       "that end with a `return`");
    ww_vector_options options = call->options;
    options.size = sizeof options;
    return ww_map(call->device, call->code, inputs->operands, inputs->operand_count, &options,
                  values);
}

ww_status piece_evaluate(const code_inputs *inputs, const char *code, const char *other,
                         piece_values *values)
{
    vector_call call;
    WW_TRY(call_read(inputs->device, &map_algorithm, code, inputs->operands, inputs->operand_count,
                     inputs->options, &call));
    *values = (piece_values){.array = vector_named(&call, other)};
    if (values->array) {
        WW_TRY(array_check_use(values->array, &(parameter){.is_const = true}, code));
        return values->array->is_on_host ? piece_own(values) : WW_OK;
    }
    text preamble = {0};
    if (other) {
        write_preamble(&call, other, &preamble);
        call.options.preamble = text_string(&preamble);
    }
    ww_status status = text_status(&preamble);
    if (status == WW_OK)
        status = map_values(inputs, &call, &values->owned);
    values->array = values->owned;
    text_free(&preamble);
    return status;
}

ww_status piece_own(piece_values *values)
{
    const ww_array *given = values->array;
    WW_TRY(ww_array_create(given->device, given->type, given->count, &values->owned));
    values->array = values->owned;
    return ww_array_copy(values->owned, given);
}

ww_array array_as_bits(const ww_array *array)
{
    static const ww_type by_size[] = {
        [1] = WW_TYPE_UINT8, [2] = WW_TYPE_UINT16, [4] = WW_TYPE_UINT32, [8] = WW_TYPE_UINT64};
    return (ww_array){.device = array->device,
                      .type = by_size[element_info(array->type)->size_bytes],
                      .count = array->count,
                      .pointer = array->pointer,
                      .is_on_host = array->is_on_host,
                      .transfer = array->transfer};
}
