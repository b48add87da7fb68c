/* Finding the sequence of kernels that a loop repeats. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { LONGEST_LOOP = 128 };

/* Zeroed has seen nothing. */
typedef struct loop_kernels {
    int32_t recent[LONGEST_LOOP];  /* the newest first */
    int32_t streaks[LONGEST_LOOP]; /* [i]: how long each has equalled the one i + 1 before */

    /* The shortest loop whose repeats cover the longest stretch; none until one has repeated. */
    int32_t names[LONGEST_LOOP];
    size_t length;
    size_t covered;
} loop_kernels;

/* `name` is above 0. */
void loop_kernels_add(loop_kernels *finder, int32_t name);
