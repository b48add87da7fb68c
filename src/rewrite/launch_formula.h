/* A launch as arithmetic over a kernel's parameters. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { EXTENT_BYTES = 256 };

/* Enough blocks for `extent` items at `per_block` each: at least one, and at most `most_blocks`. */
typedef struct grid_axis {
    /* Made of whole numbers, the names of the signature's integer slots, + - * / and round
     * brackets, so that it reads the same in C and in a recipe. Empty for a single block. */
    char extent[EXTENT_BYTES];
    uint32_t per_block;
    uint32_t most_blocks; /* 0 for no limit */
} grid_axis;

/* Zeroed is the launch as given. */
typedef struct launch_formula {
    bool is_set;
    uint32_t block[3];
    grid_axis grid[3];
} launch_formula;
