/* Reading a public options struct, which starts with its own size. */
#pragma once

#include "base/status.h"

#include <stddef.h>

/* Copies the caller's struct into `known`, with zeros for the fields that it lacks. `given` may be
 * NULL. A struct from a newer header is accepted while its added fields are zero. */
ww_status options_struct_read(const void *given, const char *type_name, void *known,
                              size_t known_bytes);
