/* A loop whose turns the lanes of a warp or a block can share out. */
#pragma once

#include "rewrite/loops.h"
#include "rewrite/updates.h"

typedef struct row_loop {
    counted_loop counted;
    LIST(update) results; /* one for each that it folds */
} row_loop;

/* Whether each thread walks along a stretch of an array of its own in it. */
bool row_loop_walks(rewriter *state, const node *loop);

/* Declines a loop whose turns depend on each other, but through its results. *apart gets the arrays
 * that it writes, and that must not be another array of the loop too. */
row_loop row_loop_read(rewriter *state, const node *loop, node_list *apart);

/* The loop for the lanes `$lane` of `$lanes`, and what leaves its results in all of them. */
const char *row_loop_write(rewriter *state, const row_loop *shared, bool is_by_block,
                           unsigned unrolling);
