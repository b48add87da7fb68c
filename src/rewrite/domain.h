/* A kernel as a loop nest: the variable that numbers its threads along each axis, and the bound
 * beyond which they do nothing. With those known, any threads can share out the same work. */
#pragma once

#include "rewrite/gates.h"

/* Declines a kernel of any other form. The axes' variables become opaque. */
domain domain_read(rewriter *state);

/* The same, but a batch is left to the launch even if it has a bound. */
domain domain_read_line(rewriter *state);

/* The same, but a number that is split into a row and a column gives two axes. */
domain domain_read_plane(rewriter *state);

/* With `per_block` items of each axis for a block. `order` has the axis for each of the grid's. */
launch_formula domain_launch(const domain *threads, const size_t order[3], const uint32_t block[3],
                             const uint32_t per_block[3]);
