/* An array in the host's memory, as read from a file or a list. */
#pragma once

#include "base/element.h"
#include "base/text.h"

/* As many dimensions as NumPy allows. */
enum { MOST_DIMENSIONS = 64 };

/* Rank 0 stands for flat. */
typedef struct array_shape {
    size_t rank;
    size_t extents[MOST_DIMENSIONS];
} array_shape;

/* Zeroed is empty. Elements are native, in C order. */
typedef struct host_array {
    ww_type type;
    size_t count;
    array_shape shape;
    text bytes;
    size_t row_count; /* of a text file; else 0 */
    bool is_complex;  /* the file's values were: each is two elements, along a last axis */
} host_array;

/* Appends a value, which must fit the array's type. */
static inline void host_array_append(host_array *array, number value)
{
    any_element element;
    element_set(array->type, &element, 0, value);
    text_append(&array->bytes, &element, element_info(array->type)->size_bytes);
    array->count++;
}
