/* The distinct bytes of one array that a block, or all the sampled blocks, have read or written. */
#pragma once

#include "base/list.h"
#include "check/counting/count_log.h"

/* Zeroed is empty. */
typedef struct footprint {
    uint64_t *words; /* a bit for each byte */
    LIST(size_t) used_words;
    size_t bytes;
} footprint;

/* Adds the bytes that are not in `except`, which may be NULL, and returns how many of them are new.
 * Without memory for an array of that size, none is. */
size_t footprint_add(footprint *marks, size_t array_bytes, size_t offset_bytes, size_t size_bytes,
                     const footprint *except);

/* Moves a block's bytes to the sample's, and logs them. `factor` makes up for warps that were not
 * followed. */
void footprint_merge(footprint *block, footprint *sample, size_t array_bytes, double factor,
                     block_group group, logged_footprint *logged);

void footprint_clear(footprint *marks);
void footprint_free(footprint *marks);
