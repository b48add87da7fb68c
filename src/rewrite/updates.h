/* Statements that fold a value into a running result, in any order: sums, extremes and their like.
 */
#pragma once

#include "rewrite/rewriter.h"

typedef enum update_kind {
    UPDATE_OPERATOR, /* + * & | ^ */
    UPDATE_FUNCTION, /* such as fmaxf */
    UPDATE_EXTREME,  /* by a comparison */
    UPDATE_FLAG,     /* it is set to `symbol`, 0 or 1 */
    UPDATE_PLACE     /* as in `if (row[c] > row[at]) at = c;`, where the term is `row[at]` */
} update_kind;

typedef struct update {
    update_kind kind;
    const node *statement;
    const node *target;
    node_list terms; /* all else that it reads */
    bool subtracts;
    char symbol;          /* the operator; for an extreme, > or < */
    const node *function; /* the call */
    bool prefers_later;   /* of equal extremes */
    bool lets_nan_in;     /* so that the order matters where there is one */
    node_list companions; /* the other assignments that a new extreme brings, as of its index */
} update;

/* For an expression's statement or an `if`. */
bool update_read(rewriter *state, const node *statement, update *read);

/* The same for an `if`, with a part of its condition for the whole. */
bool update_read_branch(rewriter *state, const node *branch, const node *test, update *read);

bool updates_are_alike(const update *first, const update *second);

/* Declines if the target's type would cut each step short. Notes floats that change their order. */
void update_allow_reordering(rewriter *state, const update *reordered);

/* "0" or "1" where folding a value in twice would change the result; else NULL. */
const char *update_identity(const update *asked);

/* An expression that joins two partial results. */
const char *update_write_join(rewriter *state, const update *joined, const char *first,
                              const char *second);

/* The first alone is quicker, but cannot be in a loop. */
typedef enum join_receivers { JOIN_FOR_ALL, JOIN_FOR_FIRST } join_receivers;

/* An expression that joins the values of a block's threads. It adds its helper. */
const char *update_write_block_join(rewriter *state, const update *joined, join_receivers receivers,
                                    const char *type, const char *value);
