/* What the rewrites that stage reads in shared memory have in common. Their code is for one shape
 * of block, and goes before the kernel's own, which any other shape still runs. */
#pragma once

#include "rewrite/domain_code.h"

/* Reads that are all the same. */
typedef struct staged_read {
    const memory_access *first;
    node_list places;
    const char *tile;
    const char *type;
} staged_read;

typedef LIST(staged_read) staged_list;

/* Declines unless every thread within the bounds does the same work, from 0 on. */
void tiles_require_whole_domain(rewriter *state, const domain *threads);

/* Whether a read can be made earlier and by another thread. `counter` may be NULL. */
bool tiles_can_stage(rewriter *state, const memory_access *access, const node *counter);

void tiles_add_read(rewriter *state, const memory_access *access, staged_list *reads);

/* Binds `$tile`, `$type`, `$read` and `$needs`, for those values of the variables. */
void tiles_bind_read(rewriter *state, const domain *threads, const staged_read *read,
                     axis_values values, const node_list *given);

/* Binds `$first_WHICH` and `$end_WHICH` for an axis. */
void tiles_bind_axis(rewriter *state, const thread_axis *along, const char *which);

/* The value of a third axis, which tiles do not span. The others are left unset. */
axis_values tiles_plane_values(rewriter *state, const domain *threads);

/* Binds `$loops` to those for each plane of a third axis, and `$has_one_plane` to the end of a
 * test. */
void tiles_bind_loops(rewriter *state, const domain *threads, const char *loops);

/* Puts those lines before the kernel's own. */
void tiles_add_path(rewriter *state, const char *lines);
