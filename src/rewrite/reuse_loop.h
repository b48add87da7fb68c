/* A loop in which many threads read the same elements. */
#pragma once

#include "rewrite/loops.h"
#include "rewrite/tiles.h"

enum { NO_AXIS = 2 };

static inline size_t tiled_axes(const domain *threads)
{
    return smaller(threads->axis_count, NO_AXIS);
}

typedef struct reuse_loop {
    counted_loop counted;
    staged_list reads[NO_AXIS + 1]; /* by the one axis that they depend on, besides the counter */
} reuse_loop;

/* Declines unless the loop stands directly in the domain's work, runs alike in all threads, and
 * only computes. */
reuse_loop reuse_loop_find(rewriter *state, const domain *threads);

/* Whether its body, with those changes, may run for a thread beyond the bounds, on zeros. */
bool reuse_loop_is_harmless(rewriter *state, const reuse_loop *found,
                            const replacement_list *changes);
