/* Writing a loop that lanes share. */
#pragma once

#include "rewrite/row_loop.h"

/* The loop for the lanes `$lane` of `$lanes`, and what leaves its results in all of them. */
const char *row_loop_write(rewriter *state, const row_loop *shared, bool is_by_block,
                           unsigned unrolling);
