/* Bitmaps of arrays, which take memory only where they are used. */
#include "check/counting/footprints.h"

enum { WORD_BYTES = 64 }; /* of the array, that one word stands for */

static bool reserve(footprint *marks, size_t array_bytes)
{
    if (!marks->words)
        marks->words = calloc(divide_up(array_bytes, WORD_BYTES), sizeof *marks->words);
    return marks->words != NULL;
}

/* Returns those of the bits that are new. */
static inline uint64_t mark(footprint *marks, size_t word, uint64_t bits)
{
    uint64_t added = bits & ~marks->words[word];
    if (!added || (!marks->words[word] && LIST_PUSH(&marks->used_words, word) != WW_OK))
        return 0;
    marks->words[word] |= added;
    marks->bytes += (size_t)__builtin_popcountll(added);
    return added;
}

size_t footprint_add(footprint *marks, size_t array_bytes, size_t offset_bytes, size_t size_bytes,
                     const footprint *except)
{
    size_t bytes_before = marks->bytes;
    while (size_bytes > 0 && reserve(marks, array_bytes)) {
        size_t word = offset_bytes / WORD_BYTES;
        size_t count = smaller(size_bytes, WORD_BYTES - offset_bytes % WORD_BYTES);
        uint64_t bits = ~0ULL >> (WORD_BYTES - count) << offset_bytes % WORD_BYTES;
        mark(marks, word, except && except->words ? bits & ~except->words[word] : bits);
        offset_bytes += count;
        size_bytes -= count;
    }
    return marks->bytes - bytes_before;
}

static int count_sectors(uint64_t bits)
{
    return ((uint32_t)bits != 0) + (bits >> SECTOR_BYTES != 0);
}

static void widen_extent(logged_footprint *logged, size_t word, uint64_t bits)
{
    size_t first_byte = word * WORD_BYTES + (size_t)__builtin_ctzll(bits);
    size_t end_byte = (word + 1) * WORD_BYTES - (size_t)__builtin_clzll(bits);
    logged->first_byte = logged->end_byte ? smaller(logged->first_byte, first_byte) : first_byte;
    logged->end_byte = larger(logged->end_byte, end_byte);
}

void footprint_merge(footprint *block, footprint *sample, size_t array_bytes, double factor,
                     block_group group, logged_footprint *logged)
{
    if (block->bytes == 0 || !reserve(sample, array_bytes))
        return;
    logged->blocks++;
    logged->block_bytes[group] += factor * (double)block->bytes;
    FOR_EACH (const size_t, word, block->used_words) {
        int sectors_before = count_sectors(sample->words[*word]);
        uint64_t added = mark(sample, *word, block->words[*word]);
        logged->new_bytes[group] += factor * __builtin_popcountll(added);
        logged->new_sectors[group] +=
            factor * (count_sectors(sample->words[*word]) - sectors_before);
        widen_extent(logged, *word, block->words[*word]);
    }
}

void footprint_clear(footprint *marks)
{
    FOR_EACH (const size_t, word, marks->used_words)
        marks->words[*word] = 0;
    marks->used_words.count = marks->bytes = 0;
}

void footprint_free(footprint *marks)
{
    free(marks->words);
    free(marks->used_words.items);
    *marks = (footprint){0};
}
