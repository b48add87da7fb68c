/* Turning a piece of code into an array, for work that reads its values more than once. */
#pragma once

#include "vector/programs.h"

/* The arguments of a function that takes one or two pieces of code. */
typedef struct code_inputs {
    ww_device *device;
    const ww_operand *operands;
    size_t operand_count;
    const ww_vector_options *options;
} code_inputs;

/* The values of a piece, on the device. */
typedef struct piece_values {
    const ww_array *array;
    ww_array *owned; /* the same, unless it is an operand's; the caller frees it */
} piece_values;

/* Code that is just a vector's name gives that vector, with its own type even if that is a 16-bit
 * float. `other` is the call's other piece or NULL: the operands that it names count as used. */
ww_status piece_evaluate(const code_inputs *inputs, const char *code, const char *other,
                         piece_values *values);

/* Replaces an operand's array by a copy. */
ww_status piece_own(piece_values *values);

/* The same elements as unsigned integers, so that one kernel moves every type of a size. The view
 * is not freed. */
ww_array array_as_bits(const ww_array *array);
