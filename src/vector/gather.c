/* Gathering and scattering, as maps and reductions over the elements' bits. */
#include "vector/pieces.h"

/* Each is reduced to its least value: the first element whose index is outside, if there is one. */
static const char gather_code[] = "bool is_inside = uint64_t(index) < count;"
                                  "gathered = is_inside ? source[index] : 0;"
                                  "return is_inside ? INT64_MAX : i;";
static const char claim_code[] = "if (uint64_t(index) >= count) return int64_t(i);"
                                 "winners[index] = uint32_t(i);"
                                 "return int64_t(INT64_MAX);";

/* After the claims, a place's winner is any one of its elements. Only those after it contest it. */
static const char contest_code[] =
    "if (winners[index] < i) atomicMax(winners + index, uint32_t(i));";
static const char store_code[] = "if (winners[index] == i) target[index] = value;";

static ww_status evaluate_indices(const code_inputs *inputs, const char *index, const char *other,
                                  piece_values *indices)
{
    WW_TRY(piece_evaluate(inputs, index, other, indices));
    ww_type type = indices->array->type;
    if (element_info(type)->is_float || type == WW_TYPE_BOOL)
        return FAIL(WW_ERROR_ARGUMENT, "an index must be an integer, but `%s` is %s", index,
                    element_info(type)->name);
    return WW_OK;
}

static ww_operand count_of(const ww_array *array)
{
    return ww_scalar("count", WW_TYPE_UINT64, ww_argument_uint(array->count));
}

static ww_status refuse_outside(const ww_array *indices, ww_number first_outside, const char *role,
                                const ww_array *indexed)
{
    size_t place = ww_number_uint(first_outside);
    if (place >= indices->count)
        return WW_OK;
    ww_array *one;
    WW_TRY(ww_array_slice(indices, place, 1, &one));
    any_element index;
    ww_status status = ww_array_read(one, &index, 1);
    ww_array_free(one);
    WW_TRY(status);
    return FAIL(WW_ERROR_ARGUMENT, "element %zu has the index %.0Lf, but the %s has %zu element%s",
                place, element_get(indices->type, &index, 0), role, indexed->count,
                indexed->count == 1 ? "" : "s");
}

static ww_status gather(const ww_array *source, const ww_array *indices, const ww_array *gathered)
{
    if (indices->count == 0)
        return WW_OK;
    ww_array source_bits = array_as_bits(source);
    ww_array gathered_bits = array_as_bits(gathered);
    ww_number first_outside;
    WW_TRY(ww_reduce(source->device, WW_REDUCE_MIN, gather_code,
                     WW_OPERANDS(ww_vector("index", indices), ww_vector("gathered", &gathered_bits),
                                 ww_table("source", &source_bits), count_of(source)),
                     NULL, &first_outside));
    return refuse_outside(indices, first_outside, "source", source);
}

ww_status ww_gather(const ww_array *source, const char *index, const ww_operand *operands,
                    size_t operand_count, const ww_vector_options *options, ww_array **result)
{
    REQUIRE(source);
    REQUIRE(index);
    REQUIRE(result);
    if (source->type == WW_TYPE_BYTES)
        return FAIL(WW_ERROR_ARGUMENT, "the source must have an integer or floating-point type");
    code_inputs inputs = {source->device, operands, operand_count, options};
    piece_values indices = {0};
    ww_array *gathered = NULL;
    ww_status status = evaluate_indices(&inputs, index, NULL, &indices);
    if (status == WW_OK)
        status = ww_array_create(source->device, source->type, indices.array->count, &gathered);
    if (status == WW_OK)
        status = gather(source, indices.array, gathered);
    if (status == WW_OK)
        *result = gathered;
    else
        ww_array_free(gathered);
    ww_array_free(indices.owned);
    return status;
}

/* As an assignment in a map would. */
static ww_status convert(piece_values *values, ww_type type)
{
    ww_device *device = values->array->device;
    ww_array *converted;
    WW_TRY(ww_array_create(device, type, values->array->count, &converted));
    ww_status status =
        ww_map(device, "converted = value",
               WW_OPERANDS(ww_vector("converted", converted), ww_vector("value", values->array)),
               NULL, NULL);
    ww_array_free(values->owned);
    *values = (piece_values){converted, converted};
    return status;
}

/* Of `winners`, only the places that an index names are touched, so it needs no clearing. */
static ww_status store_winners(ww_array *target, const ww_array *indices, const ww_array *values,
                               ww_array *winners)
{
    ww_device *device = target->device;
    ww_operand index = ww_vector("index", indices);
    ww_number first_outside;
    WW_TRY(ww_reduce(device, WW_REDUCE_MIN, claim_code,
                     WW_OPERANDS(index, ww_output_table("winners", winners), count_of(target)),
                     NULL, &first_outside));
    WW_TRY(refuse_outside(indices, first_outside, "target", target));
    WW_TRY(ww_map(device, contest_code, WW_OPERANDS(index, ww_output_table("winners", winners)),
                  NULL, NULL));
    ww_array target_bits = array_as_bits(target);
    ww_array value_bits = array_as_bits(values);
    return ww_map(device, store_code,
                  WW_OPERANDS(index, ww_vector("value", &value_bits), ww_table("winners", winners),
                              ww_output_table("target", &target_bits)),
                  NULL, NULL);
}

static ww_status scatter(ww_array *target, piece_values *indices, piece_values *values)
{
    size_t count = indices->array->count;
    if (count == 0)
        return WW_OK;
    if (count - 1 > UINT32_MAX)
        return FAIL(WW_ERROR_ARGUMENT,
                    "a scatter takes at most 2^32 values, not %zu\n  scatter slices, in order",
                    count);
    if (values->array->type != target->type)
        WW_TRY(convert(values, target->type));
    if (arrays_overlap(indices->array, target))
        WW_TRY(piece_own(indices));
    if (arrays_overlap(values->array, target))
        WW_TRY(piece_own(values));
    ww_array *winners;
    WW_TRY(ww_array_create(target->device, WW_TYPE_UINT32, target->count, &winners));
    ww_status status = store_winners(target, indices->array, values->array, winners);
    ww_array_free(winners);
    return status;
}

ww_status ww_scatter(ww_array *target, const char *index, const char *code,
                     const ww_operand *operands, size_t operand_count,
                     const ww_vector_options *options)
{
    REQUIRE(target);
    REQUIRE(index);
    REQUIRE(code);
    if (target->type == WW_TYPE_BYTES)
        return FAIL(WW_ERROR_ARGUMENT, "the target must have an integer or floating-point type");
    WW_TRY(array_check_change(target, "scatter into"));
    code_inputs inputs = {target->device, operands, operand_count, options};
    piece_values indices = {0};
    piece_values values = {0};
    ww_status status = evaluate_indices(&inputs, index, code, &indices);
    if (status == WW_OK)
        status = piece_evaluate(&inputs, code, index, &values);
    if (status == WW_OK)
        status = scatter(target, &indices, &values);
    ww_array_free(indices.owned);
    ww_array_free(values.owned);
    return status;
}
