/* NumPy's .npy format. */
#pragma once

#include "data/host_array.h"

#define NPY_MAGIC "\x93NUMPY"

/* `name` is for messages. The caller frees array->bytes, also on failure. */
ww_status npy_parse(byte_span file, const char *name, host_array *array);
ww_status npy_write(const char *path, array_view array, const array_shape *shape);

/* As npy_parse(), for one field of a file that has fields. An inner struct's is `outer.inner`. */
ww_status npy_parse_field(byte_span file, const char *name, const char *field, host_array *array);
bool npy_has_fields(byte_span file);

/* For other dtypes than plain numbers. It pads and frees the header. */
ww_status npy_write_parts(const char *path, int version, text *header, byte_span elements);
