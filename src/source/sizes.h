/* The rules by which the library and the command make a grid from size parameters. */
#ifndef SOURCE_SIZES_H
#define SOURCE_SIZES_H

#include "source/signature.h"

/* Zeroed is empty. */
typedef struct size_choice {
    const parameter *largest; /* NULL while there is none */
    const parameter *least;
    number largest_value;
    number least_value;
    const parameter *output; /* the longest array that the kernel writes */
    size_t output_items;
} size_choice;

/* Whether it is n or N, which outrank the other size names. A field's own name counts. */
bool is_main_size_name(const char *name);

void size_choice_add(size_choice *choice, const parameter *size, number value);
void size_choice_add_array(size_choice *choice, const parameter *array, size_t items);

/* Fails unless a grid may be made from the largest: they all agree, or that one is n or N. Too
 * few threads would leave work undone, and too many can overrun an array of per-block results. */
ww_status size_choice_check(const size_choice *choice, const kernel_signature *signature);

/* Fails where the largest seems to be only one side of the output, as in k(x, m, n). `packed` holds
 * the arguments. */
ww_status size_choice_check_covers(const size_choice *choice, const kernel_signature *signature,
                                   const unsigned char *packed);

/* Fails if a grid that is made from a length would not cover it with this block. */
static inline ww_status size_check_block(const uint32_t block[3], const kernel_signature *signature)
{
    if ((block[1] <= 1 && block[2] <= 1) || signature->traits.indexes_threads_in_2d)
        return WW_OK;
    return FAIL(WW_ERROR_ARGUMENT,
                "the block has several dimensions, but %s() indexes its threads only in x, so no "
                "grid can be guessed\n  give a grid too, or a block of one dimension",
                signature->name);
}

#endif
