/* The axes along which a kernel numbers its threads, as domain.h finds them. */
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
