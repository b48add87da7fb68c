/* Random numbers that depend on a seed and a position alone, so that they are the same on every
 * device and however the work is divided. */
#pragma once

#include <stdint.h>

/* Output `position` of the SplitMix64 generator that starts from `seed`. */
static inline uint64_t random_bits(uint64_t seed, uint64_t position)
{
    uint64_t bits = seed + (position + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Uniform in [0, 1). */
static inline double random_fraction(uint64_t seed, uint64_t position)
{
    return (double)(int64_t)(random_bits(seed, position) >> 11) * 0x1p-53;
}
