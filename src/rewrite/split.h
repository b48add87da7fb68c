/* A launch of one dimension whose threads find their row and column by / and %. */
#pragma once

#include "rewrite/thread_axes.h"

/* Whether the kernel has such a pair of variables. */
bool split_exists(rewriter *state);

/* Makes them the axes of a domain that has only their number, if nothing else uses that. */
void split_domain(rewriter *state, domain *threads);

/* A step towards the normal form: later uses of the number, but for its tests, become `row *
 * width + column`. */
void split_spell_out_number(rewriter *state);
