/* The rules by which the library and the command find a kernel's size among its parameters. */
#pragma once

#include "source/signature/signature.h"

/* Zeroed is empty. */
typedef struct size_choice {
    const parameter *largest; /* NULL while there is none */
    const parameter *least;
    number largest_value;
    number least_value;
} size_choice;

/* Whether it is n or N, which outrank the other size names. A field's own name counts. */
bool is_main_size_name(const char *name);

/* A struct's field is a size only where no parameter is. */
bool signature_is_size(const kernel_signature *signature, const parameter *scalar);

void size_choice_add(size_choice *choice, const parameter *size, number value);

/* Fails unless a grid may be made from the largest: they all agree, or that one is n or N. Too
 * few threads would leave work undone, and too many can overrun an array of per-block results. */
ww_status size_choice_check(const size_choice *choice, const kernel_signature *signature);

/* Fails if a grid that is made from a length would not cover it with this block. */
static inline ww_status size_check_block(const uint32_t block[3], const char *name,
                                         const kernel_traits *traits)
{
    if ((block[1] <= 1 && block[2] <= 1) || traits->indexes_threads_in_2d)
        return WW_OK;
    return FAIL(WW_ERROR_ARGUMENT,
                "the block has several dimensions, but %s() indexes its threads only in x, so no "
                "grid can be guessed\n  give a grid too, or a block of one dimension",
                name);
}
