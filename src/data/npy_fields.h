/* NumPy's structured arrays, read a field at a time. */
#pragma once

#include "data/npy.h"

bool npy_has_fields(byte_span file);

/* As npy_parse(), for one field of a file that has fields. An inner struct's is `outer.inner`. */
ww_status npy_parse_field(byte_span file, const char *name, const char *field, host_array *array);
