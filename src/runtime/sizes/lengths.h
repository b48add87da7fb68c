/* Whether a guessed length or index takes a kernel out of an array, and which length would do. */
#pragma once

#include "runtime/sizes/study.h"

enum { PRODUCT_BYTES = 256 };

typedef struct size_glance {
    bool has_overrun;
    bool has_untouched_array;
    const parameter *row_length; /* how much further each block gets, if that is an argument */
} size_glance;

/* Runs the ends of the grid briefly, unless the text shows that no guess can matter. */
size_glance size_take_glance(size_study *study);

/* Where guessed integers take the kernel out of a given array: the limit below which they span it.
 * Else 0. `reach` answers REACH_EXTENTS for the study's launch. */
size_t size_find_index_limit(size_study *study, const reach_answer *reach);

typedef struct size_product {
    size_t length; /* 0 if the reach is no product */
    char words[PRODUCT_BYTES];
} size_product;

/* For each array, the product of integer arguments that its reach is, or is close to. `reach`
 * answers REACH_EXTENTS for the study's launch. */
void size_find_products(size_study *study, const reach_answer *reach, size_product *products);
