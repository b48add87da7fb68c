/* Whole numbers from expressions, for the launch as it is given. */
#pragma once

#include "rewrite/rewriter.h"

enum { MOST_KNOWN_VARIABLES = 16 };

/* Zeroed knows only what all threads share. */
typedef struct thread_state {
    bool has_thread;
    uint32_t thread; /* in a block of one dimension */
    bool has_parameters;
    size_t count;
    const node *variables[MOST_KNOWN_VARIABLES];
    int64_t values[MOST_KNOWN_VARIABLES];
} thread_state;

/* False if it depends on anything that is not known. */
bool evaluate(rewriter *state, const node *expression, const thread_state *known, int64_t *value);

/* Runs an assignment or a declarator. False if it is anything else, or its value is not known. */
bool evaluate_assignment(rewriter *state, const node *assignment, thread_state *known);

/* It as the extent of a grid_axis, or NULL if it cannot be written so. */
const char *evaluate_as_extent(rewriter *state, const node *expression);
