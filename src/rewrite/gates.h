/* The guards and loops that let only some of a kernel's threads through to its work. */
#pragma once

#include "rewrite/thread_axes.h"

/* Fills in what `scope` says of the axes, and the gates that it has. The caller sets their count.
 */
void gates_read(rewriter *state, const node *scope, domain *threads);

/* Whether it is in the test or the header of one of the gates that were passed. */
bool gates_contain(const domain *threads, const node *asked);
