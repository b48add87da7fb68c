/* The arithmetic in a checked image's basic blocks, from the host's own machine code. */
#pragma once

#include "base/list.h"
#include "base/text.h"

#include <stdint.h>

typedef enum operation_kind {
    OPERATION_NONE, /* such as a move, for which a GPU has registers */
    OPERATION_INTEGER,
    OPERATION_INTEGER_DIVISION,
    OPERATION_SUM, /* of floating-point numbers, as are the next five */
    OPERATION_PRODUCT,
    OPERATION_MULTIPLY_ADD,
    OPERATION_DIVISION,
    OPERATION_ROOT,
    OPERATION_FUNCTION, /* of the maths library */
    OPERATION_ACCESS,   /* a call of its hook */
    OPERATION_KIND_COUNT
} operation_kind;

typedef struct host_instruction {
    uint32_t code;
    operation_kind kind;
    bool is_double;
    size_t basic_block; /* its place among those that were asked for */
} host_instruction;

typedef LIST(host_instruction) instruction_list;

/* Lists the operations of each basic block in turn. `codes` lie in their calls of the hook. Fails
 * without objdump, and on processors other than x86-64. The caller frees the list's items. */
ww_status instructions_read(byte_span image, const uint32_t *codes, size_t count,
                            instruction_list *found);
