/* Which given array sets the count. */
#pragma once

#include "runtime/sizes/study.h"

/* A length as factor * count^power. */
typedef struct size_growth {
    size_t factor;
    int power;
} size_growth;

/* The given array that sets the count, or SIZE_MAX if none does. Fails if only the user can say. */
ww_status size_choose_array(size_study *study, size_t *array, size_growth *growth);

/* Fails if the count, which is a guess, is the side of a matrix. */
ww_status size_check_guessed_count(size_study *study);

/* The greatest count whose length is no more than `length`. */
size_t size_growth_invert(size_growth growth, size_t length);
