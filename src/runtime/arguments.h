/* A launch's arguments, checked against the kernel's signature and packed. */
#pragma once

#include "runtime/runtime.h"

/* Parameters are packed in one of these, which suits any type's alignment. */
typedef struct parameter_block {
    _Alignas(16) unsigned char bytes[PARAMETER_LIMIT_BYTES];
} parameter_block;

/* Checks arguments against the kernel's signature. A host array's address is the host's. */
ww_status arguments_pack(const ww_kernel *kernel, const ww_argument *arguments, size_t count,
                         unsigned char *packed);

/* The same for one number. On failure the message says what was given. */
bool argument_pack_number(const parameter *wanted, ww_argument argument, void *slot);

/* NULL for any other kind of argument. */
const ww_array *argument_array(ww_argument argument);

/* False for any other kind of argument. */
bool argument_number(ww_argument argument, number *value);
