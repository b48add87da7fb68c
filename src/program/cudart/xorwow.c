/* Marsaglia's xorwow in the default order of cuRAND's host API, where 4096 sequences take turns. */
#include "program/cudart/xorwow.h"

#include <string.h>

enum { STATE_BITS = 32 * XORWOW_WORDS, SPACING_POWER = 67, WEYL_STEP = 362437 };

uint32_t xorwow_next(xorwow *sequence)
{
    uint32_t *words = sequence->words;
    uint32_t oldest = words[0] ^ words[0] >> 2;
    uint32_t newest = words[4];
    memmove(words, words + 1, (XORWOW_WORDS - 1) * sizeof *words);
    words[4] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
    sequence->weyl += WEYL_STEP;
    return words[4] + sequence->weyl;
}

/* A step is linear over the words' bits, so a leap is known by what it makes of each single bit. */
static xorwow leap(const xorwow images[STATE_BITS], xorwow from)
{
    xorwow after = {.weyl = from.weyl};
    for (int bit = 0; bit < STATE_BITS; bit++)
        for (int i = 0; (from.words[bit / 32] >> bit % 32 & 1) && i < XORWOW_WORDS; i++)
            after.words[i] ^= images[bit].words[i];
    return after;
}

void xorwow_seed(uint64_t seed, uint64_t steps, xorwow sequences[XORWOW_SEQUENCES])
{
    uint32_t low = ((uint32_t)seed ^ 0xaad26b49U) * 1099087573U;
    uint32_t high = ((uint32_t)(seed >> 32) ^ 0xf7dcefddU) * 2591861531U;
    sequences[0] = (xorwow){
        {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
        6615241 + low + high};
    sequences[0].weyl += WEYL_STEP * (uint32_t)steps;
    xorwow images[STATE_BITS] = {0};
    for (int bit = 0; bit < STATE_BITS; bit++) {
        images[bit].words[bit / 32] = 1U << bit % 32;
        xorwow_next(&images[bit]);
    }
    for (int power = 0; power < SPACING_POWER; power++, steps /= 2) {
        if (steps % 2)
            sequences[0] = leap(images, sequences[0]);
        xorwow doubled[STATE_BITS];
        for (int bit = 0; bit < STATE_BITS; bit++)
            doubled[bit] = leap(images, images[bit]);
        memcpy(images, doubled, sizeof images);
    }
    for (int i = 1; i < XORWOW_SEQUENCES; i++)
        sequences[i] = leap(images, sequences[i - 1]);
}
