/* What an expression's value is made of, and what it depends on. A variable that never changes
 * stands for its initialiser. */
#pragma once

#include "rewrite/rewriter.h"

/* 0 to 2 if it is a member of one of those built-in variables, as in `threadIdx.y`; else -1. */
int value_position_axis(const node *asked, const char *variables);

/* Whether it is a whole number, written out. */
bool value_read_literal(const node *asked, int64_t *value);

const node *value_atom(rewriter *state, const node *expression);
polynomial value_of(rewriter *state, const node *expression);

/* Whether a variable equals its initialiser wherever it can be named. */
bool value_follows_initialiser(const node *variable);

bool value_mentions(rewriter *state, const node *expression, const node *atom);
/* The same for that very node, and not for one that equals it. */
bool value_needs_node(rewriter *state, const node *expression, const node *needed);
bool value_varies_by_thread(rewriter *state, const node *expression);
bool value_depends_on_grid(rewriter *state, const node *expression);

/* Whether nothing in `scope` changes it, but for changes to `counter`, which may be NULL. */
bool value_is_steady(rewriter *state, const node *expression, const node *scope,
                     const node *counter);

/* The same for all threads, throughout the kernel. */
bool value_is_uniform(rewriter *state, const node *expression);

bool value_has_effects(const rewriter *state, const node *expression);

number_class value_class(rewriter *state, const node *expression);

/* Whether it is known to have 64 bits. */
bool value_is_wide(const node *expression);

/* How an index moves with one atom. */
typedef struct index_step {
    bool is_linear; /* so the next three hold */
    bool is_none;
    bool is_literal;
    int64_t elements;
} index_step;

/* It is linear only if nothing else in it changes within `scope`. */
index_step index_step_of(rewriter *state, const polynomial *index, const node *atom,
                         const node *scope);

/* Whether neighbours in it mostly share sectors, as with the channels of a pixel. */
static inline bool index_step_is_short(index_step step)
{
    return step.is_linear && step.is_literal && step.elements != 0 && llabs(step.elements) <= 4;
}
