/* Arrays in files: NumPy's .npy, and numbers in text. */
#ifndef DATA_DATA_H
#define DATA_DATA_H

#include "base/result.h"

/* As many dimensions as NumPy allows. */
enum { MOST_DIMENSIONS = 64, TEXT_DATA_LIMIT_BYTES = 256 << 20 };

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

/* `name` is for messages. The caller frees array->bytes, also on failure. */
ww_status npy_parse(byte_span file, const char *name, host_array *array);
ww_status npy_write(const char *path, array_view array, const array_shape *shape);

/* Reads rows of numbers as array->type, which the caller sets. */
ww_status text_data_parse(byte_span file, const char *name, host_array *array);

/* Adds `rows` and `columns` to the description of an array that came from a text file. */
void text_data_describe(const host_array *array, json_t *described);

/* Appends a value, which must fit the array's type. */
static inline void host_array_append(host_array *array, number value)
{
    any_element element;
    element_set(array->type, &element, 0, value);
    text_append(&array->bytes, &element, element_info(array->type)->size_bytes);
    array->count++;
}

#endif
