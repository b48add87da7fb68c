/* What a kernel's mangled name says of its parameters. */
#pragma once

#include "base/list.h"

#include <stdbool.h>

typedef struct parameter_type {
    bool is_const;       /* it points to constants */
    size_t item_bytes;   /* of what it points to; 0 if that is no number or vector */
    size_t vector_bytes; /* 0 unless it points to vectors that a GPU loads whole */
} parameter_type;

typedef struct kernel_parameters {
    LIST(parameter_type) types; /* empty if the name does not say */
    bool has_structs;           /* or may have */
} kernel_parameters;

/* The caller frees the items of its types. */
ww_status kernel_parameters_read(const char *symbol, kernel_parameters *parameters);
