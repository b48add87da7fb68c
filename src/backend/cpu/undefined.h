/* Describing a conversion or a shift whose result C++ leaves undefined. */
#pragma once

#include "backend/backend.h"

/* Compiled code calls this with what its compiler gives a sanitizer. It fills in a launch_request's
 * `undefined`, unless that has been filled. */
void cpu_describe_undefined(char *description, const void *place, const void *bits, bool is_shift,
                            bool is_host_function);
