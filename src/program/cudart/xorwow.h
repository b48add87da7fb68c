/* Marsaglia's xorwow in the default order of cuRAND's host API, where 4096 sequences take turns. */
#pragma once

#include <stdint.h>

enum { XORWOW_SEQUENCES = 4096, XORWOW_WORDS = 5 };

typedef struct xorwow {
    uint32_t words[XORWOW_WORDS];
    uint32_t weyl;
} xorwow;

/* Each sequence starts 2^67 steps after the one before it, and then takes `steps` more. */
void xorwow_seed(uint64_t seed, uint64_t steps, xorwow sequences[XORWOW_SEQUENCES]);
uint32_t xorwow_next(xorwow *sequence);
