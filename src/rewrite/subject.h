/* What is known of a kernel before it is rewritten. */
#pragma once

#include "check/counting/launch_counts.h"
#include "job/job.h"
#include "rewrite/launch_formula.h"

/* The kernel as given. The caller sets the first four fields, which it lends. */
typedef struct rewrite_subject {
    source_input source; /* the user's original bytes */
    const job *work;
    const launch_counts *counts; /* they may be absent */
    int multiprocessors;

    source_slice expanded; /* for the macros, types and functions that the kernel sees */
    /* The integer slots that bound its threads or its loops, and so may be lowered. */
    bool is_size[MOST_SLOTS];
    int degree; /* its work grows at most as this power of a size */
    /* The given block, with a grid that just covers the bounds of its threads. It is set only if
     * the kernel does the same under every launch that covers them. */
    launch_formula covering;
} rewrite_subject;
