/* NumPy's .npy format. */
#pragma once

#include "data/host_array.h"

#define NPY_MAGIC "\x93NUMPY"

/* `name` is for messages. The caller frees array->bytes, also on failure. */
ww_status npy_parse(byte_span file, const char *name, host_array *array);
ww_status npy_write(const char *path, array_view array, const array_shape *shape);

/* The parts of a file, for other dtypes than plain numbers. Writing pads and frees the header. */
bool npy_split(byte_span file, byte_span *header, byte_span *elements);
ww_status npy_write_parts(const char *path, int version, text *header, byte_span elements);
