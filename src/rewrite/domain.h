/* A kernel as a loop nest: the variable that numbers its threads along each axis, and the bound
 * beyond which they do nothing. With those known, any threads can share out the same work. */
#pragma once

#include "rewrite/rewriter.h"

typedef struct thread_axis {
    node *variable;
    int64_t start;
    const node *bound;
    bool is_inclusive;
    const char *extent;  /* for a launch */
    const node *loop;    /* that strides over the grid; else NULL */
    const node *step;    /* its last statement, if that is what advances it */
    const node *counter; /* that loop's own variable, if `variable` only copies it */
} thread_axis;

typedef struct domain {
    size_t axis_count;
    size_t used_count; /* with the later axes, of which the kernel only asks which block it is */
    bool is_split;     /* its two axes are the remainder and the quotient of one number */
    thread_axis axes[3];
    node_list passed; /* from the outside in, the loops and guards that only enforce the bounds */
    bool has_conditions; /* some thread within the bounds is turned away too */
    const node *work;    /* the block or statement inside them all */
} domain;

/* Declines a kernel of any other form. The axes' variables become opaque. */
domain domain_read(rewriter *state);

/* The same, but a batch is left to the launch even if it has a bound. */
domain domain_read_line(rewriter *state);

/* The same, but a number that is split into a row and a column gives two axes. */
domain domain_read_plane(rewriter *state);

/* Whether it is in the test or the header of one of the gates that were passed. */
bool domain_is_in_gate(const domain *threads, const node *asked);

/* With `per_block` items of each axis for a block. `order` has the axis for each of the grid's. */
launch_formula domain_launch(const domain *threads, const size_t order[3], const uint32_t block[3],
                             const uint32_t per_block[3]);
