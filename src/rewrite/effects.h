/* What a kernel reads and writes: its variables, and memory. */
#pragma once

#include "rewrite/rewriter.h"

/* Marks the names that are written, lists the accesses, and notes the obstacles. Call it again once
 * variables have become opaque. */
void effects_read(rewriter *state);

/* Declines unless each thread works alone, and all that it does is known. */
void effects_require_lone_threads(rewriter *state);

/* Whether its value goes unused, as that of a whole statement. */
bool effects_is_discarded(const node *expression);

/* Whether `statement` makes one of those accesses on every path. The branches in `taken` are known
 * to let every thread through. */
bool effects_always_reach(const node *statement, const node_list *elements, const node_list *taken);
