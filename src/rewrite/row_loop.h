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

/* The assignment beside a new extreme that grows with the counter, and so tells which of two equal
 * ones came first. NULL if there is none. */
const node *row_loop_index_of(rewriter *state, const row_loop *shared, const update *extreme);
