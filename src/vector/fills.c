/* Fills and copies. A fill is a map, and its integers are computed modulo 2^64. */
#include "runtime/arguments.h"
#include "vector/pieces.h"

#include <embedded.h>
#include <math.h>

static ww_status fill(const ww_array *array, const char *code, const ww_operand *operands,
                      size_t operand_count)
{
    WW_TRY(array_check_change(array, "fill"));
    ww_vector_options options = {.size = sizeof options, .preamble = embedded_fill_values};
    return ww_map(array->device, code, operands, operand_count, &options, NULL);
}

static ww_operand real(const char *name, number value)
{
    return ww_scalar(name, WW_TYPE_FLOAT64, ww_argument_float((double)value));
}

static ww_operand bits(const char *name, number value)
{
    return ww_scalar(name, WW_TYPE_UINT64, ww_argument_uint(integer_bits(value)));
}

static bool holds_floats(const ww_array *array)
{
    return element_info(array->type)->is_float;
}

static ww_status read_number(const char *name, ww_argument argument, number *value)
{
    if (!argument_number(argument, value))
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is not a number", name);
    return WW_OK;
}

static ww_status check_floats(const ww_array *array, const char *work, number first, number second)
{
    if (!holds_floats(array))
        return FAIL(WW_ERROR_ARGUMENT, "%s needs floats, and the array holds %s", work,
                    element_info(array->type)->name);
    if (!isfinite((double)(second - first)))
        return FAIL(WW_ERROR_ARGUMENT, "%s needs finite values, not %Lg and %Lg", work, first,
                    second);
    WW_TRY(element_check_fits(array->type, first));
    return element_check_fits(array->type, second);
}

ww_status ww_array_fill(ww_array *array, ww_argument value)
{
    REQUIRE(array);
    number exact;
    WW_TRY(read_number("value", value, &exact));
    WW_TRY(element_check_fits(array->type, exact));
    /* As bits, so that one kernel serves each size. */
    ww_array plain = array_as_bits(array);
    any_element element;
    element_set(array->type, &element, 0, exact);
    number pattern = element_get(plain.type, &element, 0);
    return fill(array, "array = value",
                WW_OPERANDS(ww_vector("array", &plain), bits("value", pattern)));
}

ww_status ww_array_sequence(ww_array *array, ww_argument start, ww_argument step)
{
    REQUIRE(array);
    number first;
    number stride;
    WW_TRY(read_number("start", start, &first));
    WW_TRY(read_number("step", step, &stride));
    if (!holds_floats(array) && (!isfinite(stride) || stride != floorl(stride)))
        return FAIL(WW_ERROR_ARGUMENT, "the step of a sequence of integers cannot be %Lg", stride);
    if (array->count == 0)
        return WW_OK;
    stride = array->count > 1 ? stride : 0;
    WW_TRY(element_check_fits(array->type, first));
    WW_TRY(element_check_fits(array->type, first + (number)(array->count - 1) * stride));
    if (holds_floats(array))
        return fill(
            array, "array = ww_step(start, step, i)",
            WW_OPERANDS(ww_vector("array", array), real("start", first), real("step", stride)));
    return fill(array, "array = start + i * step",
                WW_OPERANDS(ww_vector("array", array), bits("start", first),
                            bits("step", stride < 0 ? stride + 0x1p64L : stride)));
}

ww_status ww_array_linspace(ww_array *array, double first, double last)
{
    REQUIRE(array);
    WW_TRY(check_floats(array, "linspace", first, last));
    size_t steps = larger(array->count, 2) - 1;
    return fill(array, "array = i == steps ? last : ww_step(first, step, i)",
                WW_OPERANDS(ww_vector("array", array), real("first", first), real("last", last),
                            real("step", (last - first) / (double)steps), bits("steps", steps)));
}

ww_status ww_array_uniform(ww_array *array, ww_argument low, ww_argument high, uint64_t seed)
{
    REQUIRE(array);
    number least;
    number limit;
    WW_TRY(read_number("low", low, &least));
    WW_TRY(read_number("high", high, &limit));
    if (!(least < limit))
        return FAIL(WW_ERROR_ARGUMENT, "uniform needs `low` below `high`, not %Lg and %Lg", least,
                    limit);
    if (holds_floats(array)) {
        WW_TRY(check_floats(array, "uniform", least, limit));
        if (element_largest_below(array->type, limit) < least)
            return FAIL(WW_ERROR_ARGUMENT, "%s has no value from %.17Lg to below %.17Lg",
                        element_info(array->type)->name, least, limit);
        return fill(array,
                    "array = fmin(ww_step(low, span, ww_random_fraction(seed, i)), greatest)",
                    WW_OPERANDS(ww_vector("array", array), real("low", least),
                                real("span", (double)limit - (double)least), bits("seed", seed),
                                real("greatest", element_largest_below(array->type, limit))));
    }
    WW_TRY(element_check_fits(array->type, least));
    WW_TRY(element_check_fits(array->type, limit - 1));
    return fill(array, "array = low + ww_random_below(seed, i, span)",
                WW_OPERANDS(ww_vector("array", array), bits("low", least), bits("seed", seed),
                            bits("span", fmodl(limit - least, 0x1p64L))));
}

ww_status ww_array_normal(ww_array *array, double mean, double deviation, uint64_t seed)
{
    REQUIRE(array);
    WW_TRY(check_floats(array, "normal", mean, deviation));
    if (deviation < 0)
        return FAIL(WW_ERROR_ARGUMENT, "the deviation cannot be negative, as %g is", deviation);
    return fill(array, "array = ww_step(mean, deviation, ww_random_normal(seed, i))",
                WW_OPERANDS(ww_vector("array", array), real("mean", mean),
                            real("deviation", deviation), bits("seed", seed)));
}

ww_status ww_array_copy(ww_array *target, const ww_array *source)
{
    REQUIRE(target);
    REQUIRE(source);
    if (target->type != source->type || target->count != source->count)
        return FAIL(WW_ERROR_ARGUMENT, "cannot copy %zu elements of %s to %zu of %s", source->count,
                    element_info(source->type)->name, target->count,
                    element_info(target->type)->name);
    if (target->count == 0 || target->pointer == source->pointer)
        return WW_OK;
    if (arrays_overlap(target, source))
        return FAIL(WW_ERROR_ARGUMENT, "the target of the copy partly overlaps its source");
    if (source->is_on_host)
        return ww_array_write(target, source->pointer, source->count);
    WW_TRY(array_check_change(target, "copy to"));
    if (target->is_on_host)
        return ww_array_read(source, target->pointer, source->count);
    if (!device_is_same(target->device, source->device))
        return FAIL(WW_ERROR_ARGUMENT,
                    "the arrays are on different devices: copy through the host");
    return ww_array_write_async(target, source->pointer, source->count, NULL);
}
