/* The element types of arrays, and conversions to and from them. */
#include "base/element.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "CUDA hosts are little-endian");

static const element_type types[ELEMENT_TYPE_COUNT] = {
    [WW_TYPE_BYTES] = {"bytes", "void", "u1", 1, false, 0, UINT8_MAX, 0},
    [WW_TYPE_BOOL] = {"bool", "bool", "b1", 1, false, 0, 1, 0},
    [WW_TYPE_INT8] = {"int8", "char", "i1", 1, false, INT8_MIN, INT8_MAX, 0},
    [WW_TYPE_UINT8] = {"uint8", "unsigned char", "u1", 1, false, 0, UINT8_MAX, 0},
    [WW_TYPE_INT16] = {"int16", "short", "i2", 2, false, INT16_MIN, INT16_MAX, 0},
    [WW_TYPE_UINT16] = {"uint16", "unsigned short", "u2", 2, false, 0, UINT16_MAX, 0},
    [WW_TYPE_INT32] = {"int32", "int", "i4", 4, false, INT32_MIN, INT32_MAX, 0},
    [WW_TYPE_UINT32] = {"uint32", "unsigned", "u4", 4, false, 0, UINT32_MAX, 0},
    [WW_TYPE_INT64] = {"int64", "int64_t", "i8", 8, false, INT64_MIN, INT64_MAX, 0},
    [WW_TYPE_UINT64] = {"uint64", "uint64_t", "u8", 8, false, 0, UINT64_MAX, 0},
    [WW_TYPE_FLOAT16] = {"float16", "half", "f2", 2, true, -65504, 65504, 1e-2},
    [WW_TYPE_BFLOAT16] = {"bfloat16", "nv_bfloat16", NULL, 2, true, -0x1.fep127, 0x1.fep127, 1e-2},
    [WW_TYPE_FLOAT32] = {"float32", "float", "f4", 4, true, -FLT_MAX, FLT_MAX, 1e-5},
    [WW_TYPE_FLOAT64] = {"float64", "double", "f8", 8, true, -DBL_MAX, DBL_MAX, 1e-12},
};

const element_type *element_info(ww_type type)
{
    return &types[type];
}

ww_type element_type_named(const char *name)
{
    for (ww_type type = WW_TYPE_BOOL; (int)type < ELEMENT_TYPE_COUNT; type++)
        if (string_equal(types[type].name, name))
            return type;
    return WW_TYPE_BYTES;
}

/* Both 16-bit formats are a sign, an exponent and this many bits of fraction. */
static int fraction_bits(ww_type type)
{
    return type == WW_TYPE_FLOAT16 ? 10 : 7;
}

static double widen_half(uint16_t bits, int fraction_width)
{
    int top_exponent = 0x7fff >> fraction_width;
    int exponent = (bits & 0x7fff) >> fraction_width;
    int fraction = bits & ((1 << fraction_width) - 1);
    int scale = (exponent ? exponent : 1) - top_exponent / 2 - fraction_width;
    double magnitude = ldexp(exponent ? fraction + (1 << fraction_width) : fraction, scale);
    if (exponent == top_exponent)
        magnitude = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -magnitude : magnitude;
}

static uint16_t narrow_half(double value, int fraction_width)
{
    int top_exponent = 0x7fff >> fraction_width;
    int bias = top_exponent / 2;
    long infinity = (long)top_exponent << fraction_width;
    long magnitude = isnan(value) ? 0x7fff : infinity;
    if (isfinite(value)) {
        int exponent = value == 0 || ilogb(value) < 1 - bias ? 1 - bias : ilogb(value);
        /* The leading bit of the rounded significand carries into the exponent field. */
        long rounded = ((long)(exponent + bias - 1) << fraction_width) +
                       lrint(ldexp(fabs(value), fraction_width - exponent));
        magnitude = rounded < infinity ? rounded : infinity;
    }
    return (uint16_t)(magnitude | (signbit(value) ? 0x8000 : 0));
}

void elements_get_floats(ww_type type, const void *data, size_t first, size_t count, double *values)
{
    if (type == WW_TYPE_FLOAT64) {
        memcpy(values, (const double *)data + first, count * sizeof(double));
    } else if (type == WW_TYPE_FLOAT32) {
        for (size_t i = 0; i < count; i++)
            values[i] = ((const float *)data)[first + i];
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] = widen_half(((const uint16_t *)data)[first + i], fraction_bits(type));
    }
}

void elements_set_floats(ww_type type, void *data, size_t first, size_t count, const double *values)
{
    if (type == WW_TYPE_FLOAT64) {
        memcpy((double *)data + first, values, count * sizeof(double));
    } else if (type == WW_TYPE_FLOAT32) {
        for (size_t i = 0; i < count; i++)
            ((float *)data)[first + i] = (float)values[i];
    } else {
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)data)[first + i] = narrow_half(values[i], fraction_bits(type));
    }
}

void elements_set_bits(ww_type type, void *data, size_t first, size_t count, const uint64_t *values)
{
    size_t size = types[type].size_bytes;
    if (size == sizeof(uint32_t)) {
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)data)[first + i] = (uint32_t)values[i];
        return;
    }
    for (size_t i = 0; i < count; i++)
        memcpy((char *)data + (first + i) * size, &values[i], size);
}

static uint64_t get_bits(ww_type type, const void *data, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)data + index * types[type].size_bytes, types[type].size_bytes);
    return bits;
}

number element_get(ww_type type, const void *data, size_t index)
{
    const element_type *info = &types[type];
    if (info->is_float) {
        double value;
        elements_get_floats(type, data, index, 1, &value);
        return value;
    }
    number value = get_bits(type, data, index);
    return info->lowest < 0 && value > info->highest ? value + 2 * info->lowest : value;
}

void element_set(ww_type type, void *data, size_t index, number value)
{
    if (types[type].is_float) {
        double rounded = (double)value;
        elements_set_floats(type, data, index, 1, &rounded);
    } else {
        uint64_t bits = integer_bits(value);
        elements_set_bits(type, data, index, 1, &bits);
    }
}

static number rounded_to(ww_type type, number value)
{
    any_element element;
    element_set(type, &element, 0, value);
    return element_get(type, &element, 0);
}

bool element_fits(ww_type type, number value)
{
    const element_type *info = &types[type];
    bool in_range = value >= info->lowest && value <= info->highest;
    if (info->is_float)
        return in_range || !isfinite(value) || isfinite(rounded_to(type, value));
    return in_range && value == (value < 0 ? (number)(int64_t)value : (number)(uint64_t)value);
}

ww_status element_check_fits(ww_type type, number value)
{
    const element_type *info = &types[type];
    if (element_fits(type, value))
        return WW_OK;
    if (info->is_float)
        return FAIL(WW_ERROR_ARGUMENT, "%Lg does not fit %s, whose largest value is %Lg", value,
                    info->name, info->highest);
    return FAIL(WW_ERROR_ARGUMENT, "%.*Lg does not fit %s, a whole number from %.0Lf to %.0Lf",
                value == floorl(value) ? 20 : DBL_DIG, value, info->name, info->lowest,
                info->highest);
}

void element_format(ww_type type, number value, char formatted[ELEMENT_TEXT_BYTES])
{
    if (isnan(value)) {
        string_format(formatted, ELEMENT_TEXT_BYTES, "nan");
    } else if (!types[type].is_float || (value == floorl(value) && fabsl(value) < 1e9)) {
        string_format(formatted, ELEMENT_TEXT_BYTES, "%.0Lf", value);
    } else {
        for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
            string_format(formatted, ELEMENT_TEXT_BYTES, "%.*Lg", digits, value);
            if (rounded_to(type, strtod(formatted, NULL)) == value)
                return;
        }
    }
}

number element_largest_below(ww_type type, number limit)
{
    any_element element;
    element_set(type, &element, 0, limit);
    number nearest = element_get(type, &element, 0);
    if (nearest < limit)
        return nearest;
    uint64_t sign = (uint64_t)1 << (8 * types[type].size_bytes - 1);
    uint64_t bits = nearest == 0 ? sign : get_bits(type, &element, 0);
    bits += nearest > 0 ? UINT64_MAX : 1;
    elements_set_bits(type, &element, 0, 1, &bits);
    return element_get(type, &element, 0);
}

/* All ones is a NaN in every float, also in a struct, but as an integer it is a likely result. A
 * bool has no spare value. */
unsigned char element_poison_byte(ww_type type)
{
    if (type == WW_TYPE_BOOL)
        return 1;
    return type == WW_TYPE_BYTES || element_info(type)->is_float ? 0xff : 0xa5;
}
