/* Numbers in text, as people and spreadsheets save them. */
#pragma once

#include "data/host_array.h"

enum { TEXT_DATA_LIMIT_BYTES = 256 << 20 };

/* Reads rows of numbers as array->type, which the caller sets. `name` is for messages. The caller
 * frees array->bytes, also on failure. */
ww_status text_data_parse(byte_span file, const char *name, host_array *array);
