/* Recognising a reduction tree by running its indices for every thread of the block. */
#pragma once

#include "rewrite/updates.h"

typedef struct tree_fold {
    const node *array;
    update how;
} tree_fold;

typedef LIST(tree_fold) tree_fold_list;

/* The shared array of one dimension that a node is an element of, or NULL. */
const node *tree_array_of(const node *element);

bool tree_is_barrier(const node *statement);

/* Whether it folds something into a shared array. *guard gets the `t < gap` of
 * `if (t < gap && s[t + gap] > s[t])`, or else NULL. */
bool tree_read_step(rewriter *state, const node *statement, update *how, const node **guard);

/* The arrays that the loop folds, each from a slot for every thread into its first. Declines if the
 * loop does anything else. */
tree_fold_list tree_run(rewriter *state, const node *loop);
