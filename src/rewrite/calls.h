/* What the functions that a kernel calls may do, told from the words that they reach. */
#pragma once

#include "rewrite/rewriter.h"

#define BARRIER_FUNCTIONS "__syncthreads"

/* Notes the obstacles in a call, and in whatever it leads to. */
void calls_examine(rewriter *state, const node *call);

/* The same for methods, constructors and operators, which need not be named where they are used. */
void calls_examine_types(rewriter *state);

/* Whether it may write to what that argument is, or points to. */
bool call_may_write_argument(const rewriter *state, const node *call, const node *argument,
                             bool is_pointer);

void obstacle_note(obstacle *noted, const node *where, const char *words);
