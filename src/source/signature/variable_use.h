/* Who uses a __device__ or __constant__ variable: the kernel, or code that does not run with it. */
#ifndef SOURCE_SIGNATURE_VARIABLE_USE_H
#define SOURCE_SIGNATURE_VARIABLE_USE_H

#include "source/slice/slice.h"

typedef struct variable_use {
    bool is_used; /* by what the kernel reaches, as are writes */
    bool is_written;
    bool is_set_elsewhere; /* by host code or by another kernel */
} variable_use;

/* `name` is the variable's own, in its declaration. */
variable_use variable_find_use(const source_slice *slice, const token *name);

#endif
