/* Writing the source of a map or a reduction around the user's code. */
#pragma once

#include "vector/code.h"

/* How the threads of a kernel divide the elements. */
typedef struct work_division {
    size_t lanes; /* neighbouring elements that a thread takes together: a pack */
    size_t packs; /* that a thread of a reduction holds at once */
    size_t block_threads;
} work_division;

/* Returns the number of the kernel's own parameters. */
size_t program_write(const vector_call *call, const code_traits *traits, work_division division,
                     text *source);
