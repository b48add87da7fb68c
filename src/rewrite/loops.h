/* Loops that count, and the tests and steps that they are made of. */
#pragma once

#include "rewrite/rewriter.h"

/* value < bound, or value <= bound. */
typedef struct upper_limit {
    const node *value;
    const node *bound;
    bool is_inclusive;
} upper_limit;

/* `test` may be NULL. */
bool upper_limit_read(const node *test, bool is_negated, upper_limit *limit);

typedef struct loop_step {
    node *variable;
    polynomial amount;
} loop_step;

/* As in `i++`, `i += 2` and `i = i + 2`. `step` may be NULL. */
bool loop_step_read(rewriter *state, const node *step, loop_step *read);

/* for (counter = start; counter < bound; counter++) */
typedef struct counted_loop {
    const node *loop;
    const node *body;
    const node *counter;
    const node *start;
    upper_limit limit;
} counted_loop;

/* Declines unless it takes every turn from its start to a steady bound, and its counter's last
 * value goes unused. */
counted_loop counted_loop_read(rewriter *state, const node *loop);

/* What a value is in the loop's first turn. *step gets what each turn adds. */
polynomial loop_first_value(rewriter *state, const counted_loop *counted, const polynomial *value,
                            polynomial *step);

/* The variable that a loop's step advances by one, or NULL. */
const node *loop_counter_of(rewriter *state, const node *loop);
const node *loop_step_counter(rewriter *state, const node *expression);

/* The first value past a limit, to stand beside that operator. */
const char *upper_limit_write_end(rewriter *state, const node *bound, bool is_inclusive,
                                  const char *beside);
