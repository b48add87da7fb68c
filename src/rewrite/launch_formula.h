/* A launch as arithmetic over a kernel's parameters. */
#pragma once

#include "job/job.h"

enum { EXTENT_BYTES = 256 };

/* Enough blocks for `extent` items at `per_block` each: at least one, and at most `most_blocks`. */
typedef struct grid_axis {
    /* Made of whole numbers, the names of the signature's integer slots, + - * / and round
     * brackets, so that it reads the same in C and in a recipe. Empty for a single block. */
    char extent[EXTENT_BYTES];
    uint32_t per_block;
    uint32_t most_blocks; /* 0 for no limit */
    bool is_kept;         /* as the old launch has it, in place of all that */
} grid_axis;

/* Zeroed is the launch as given. */
typedef struct launch_formula {
    bool is_set;
    uint32_t block[3];
    grid_axis grid[3];
} launch_formula;

/* Sets the grid and the block of *shape, for the values that the job's first launch passes. */
ww_status launch_formula_evaluate(const launch_formula *formula, const job *work,
                                  launch_shape *shape);

/* Whether the grid depends on the parameter, or on one of its fields. */
bool launch_formula_uses(const launch_formula *formula, const char *parameter_name);

/* Appends the value of --grid. A kept axis has its words from `old_grid`. */
void launch_formula_write_grid(const launch_formula *formula, const char *old_grid, text *words);

/* Appends `grid, block` as it stands between <<< and >>>. `arguments` has, for each parameter that
 * it uses, an expression that needs no brackets around it. Where an extent fills its blocks exactly
 * this has one block more, since rounding up could overflow or give none. */
void launch_formula_write_code(const launch_formula *formula, const kernel_signature *signature,
                               const char *const *arguments, const char *old_grid, text *code);

/* The value of one of the first launch's integer slots. */
number job_get_integer(const job *work, const parameter *slot);
