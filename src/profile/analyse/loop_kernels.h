/* Finding the sequence of kernels that a loop repeats. */
#ifndef PROFILE_ANALYSE_LOOP_KERNELS_H
#define PROFILE_ANALYSE_LOOP_KERNELS_H

#include <stddef.h>
#include <stdint.h>

enum { LONGEST_SEQUENCE = 128 };

/* Zeroed has seen nothing. */
typedef struct sequence_finder {
    int32_t recent[LONGEST_SEQUENCE];  /* the newest first */
    int32_t streaks[LONGEST_SEQUENCE]; /* [i]: how long each has equalled the one i + 1 before */

    /* The shortest sequence whose repeats cover the longest stretch; none until one has repeated.
     */
    int32_t names[LONGEST_SEQUENCE];
    size_t length;
    size_t covered;
} sequence_finder;

/* `name` is above 0. */
void sequence_add(sequence_finder *finder, int32_t name);

#endif
