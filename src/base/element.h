/* The element types of arrays, and conversions to and from them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <warpwatch/array.h>

enum { ELEMENT_TYPE_COUNT = WW_TYPE_FLOAT64 + 1, ELEMENT_TEXT_BYTES = 32 };

/* Holds every value of every element type exactly. */
typedef long double number;

typedef struct element_type {
    const char *name;   /* as NumPy spells it */
    const char *c_name; /* as CUDA C spells it */
    const char *npy_code;
    size_t size_bytes;
    bool is_float;
    number lowest;
    number highest;
    double default_rtol;
} element_type;

typedef struct array_view {
    ww_type type;
    size_t count;
    const void *data;
} array_view;

/* Room for one element of any type. */
typedef union any_element {
    double wide;
    float single;
    uint32_t word;
    uint16_t half;
} any_element;

const element_type *element_info(ww_type type);
/* WW_TYPE_BYTES for an unknown name. */
ww_type element_type_named(const char *name);

/* A whole number in two's complement. */
static inline uint64_t integer_bits(number value)
{
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

/* Integers must be whole and in range. Floats must not overflow, but may round. */
bool element_fits(ww_type type, number value);
/* The same, with a message. */
ww_status element_check_fits(ww_type type, number value);

number element_get(ww_type type, const void *data, size_t index);
/* The value must fit. */
void element_set(ww_type type, void *data, size_t index, number value);

/* The same for runs of a floating-point type, much faster. */
void elements_get_floats(ww_type type, const void *data, size_t first, size_t count,
                         double *values);
void elements_set_floats(ww_type type, void *data, size_t first, size_t count,
                         const double *values);

/* Stores the low bytes of each value. */
void elements_set_bits(ww_type type, void *data, size_t first, size_t count,
                       const uint64_t *values);

/* The greatest float of the type that is less than `limit`. */
number element_largest_below(ww_type type, number limit);

/* The shortest text that reads back as the same element. */
void element_format(ww_type type, number value, char formatted[ELEMENT_TEXT_BYTES]);

/* The byte that fills an output at first, so that an element which is not written shows. */
unsigned char element_poison_byte(ww_type type);
