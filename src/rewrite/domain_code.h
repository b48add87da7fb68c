/* The code that shares out a domain's work anew. */
#pragma once

#include "rewrite/domain.h"

/* An expression for each axis's variable, in the domain's order. */
typedef struct axis_values {
    const char *of[3];
} axis_values;

/* Takes out of `from` the variables that those changes have left with no use. */
void domain_remove_idle_variables(rewriter *state, const domain *threads, const node *from,
                                  replacement_list *changes);

/* The kernel's body as one turn of a loop, with those values and those changes, which may be NULL.
 */
const char *domain_write_turn(rewriter *state, const domain *threads, axis_values values,
                              const replacement_list *changes);

/* The declarations that those expressions need, but for those in `given`, which may be NULL. Each
 * variable must follow its initialiser, be an axis's, or be given. */
const char *domain_write_needs(rewriter *state, const domain *threads, axis_values values,
                               const node_list *expressions, const node_list *given);

/* Those that the preamble declares. */
node_list domain_variables_of_bounds(rewriter *state, const domain *threads);

/* What must come before any loops over the domain: the variables of its bounds, which leave the
 * turn through `changes`, and the comments of the loops that it had. */
const char *domain_write_preamble(rewriter *state, const domain *threads,
                                  replacement_list *changes);

/* A name for something of an axis, such as `first_row`. */
const char *domain_name(rewriter *state, const thread_axis *along, const char *prefix);

const char *domain_write_end(rewriter *state, const thread_axis *along, const char *beside);

/* Binds `$counter`, `$plus_start` and `$end` for a loop along the axis. */
void domain_bind_axis(rewriter *state, const thread_axis *along, const char *counter);

/* A loop that strides over the grid's `dimension`, with `per_thread` items in each turn; NULL for
 * one. *counter gets its variable. */
const char *domain_write_loop_header(rewriter *state, const thread_axis *along, size_t dimension,
                                     const char *per_thread, const char **counter);
