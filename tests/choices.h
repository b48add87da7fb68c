/* Seeded choices for property tests: the same on every run. */
#pragma once

#include "base/random.h"
#include "base/status.h"

#include <stddef.h>

enum { ROUNDS = 5000, SEED = 1 };

/* From 0 to below `count`. */
static inline size_t choose(size_t count)
{
    static uint64_t position;
    return random_bits(SEED, position++) % count;
}

#define ONE_OF(array) ((array)[choose(COUNT_OF(array))])
