/* What each kind of generated kernel says of itself. */
#pragma once

#include "vector/operands.h"

struct code_traits;

/* How the threads of a kernel divide the elements. */
typedef struct work_division {
    size_t lanes; /* neighbouring elements that a thread takes together: a pack */
    size_t packs; /* that a thread of a reduction holds at once */
    size_t block_threads;
} work_division;

/* A kind of kernel that runs the user's code. Its parameters are some of its own, of which the
 * first is the count and the last points to the result, and then the operands. */
typedef struct vector_algorithm {
    const char *title;          /* in messages, such as "the map" */
    const char *kernel_name;    /* unlike any other algorithm's */
    const char *definitions[8]; /* device code that goes before the user's */
    const char *entry;          /* and the kernel, which goes after it */
    size_t own_parameter_count;
    bool needs_value; /* of the code */
    bool only_reads;  /* it may run the code twice for an element, or not at all */
    work_division (*divide)(const vector_call *call, const struct code_traits *traits);
} vector_algorithm;
