/* What can be asked about how far a kernel reaches into its arrays, and the answers. */
#pragma once

#include "backend/backend.h"

/* What an array holds: `contents` as far as they go, and then either a progression, or else
 * made-up values, which are fractions for floats and 0 or 1 for integers. Everything is borrowed.
 */
typedef struct reach_values {
    byte_span contents;
    bool is_progression;
    number first;
    number step;
} reach_values;

typedef struct reach_array {
    const parameter *pointer;
    size_t item_bytes; /* what its length counts */
    size_t length;
    reach_values values;
} reach_array;

/* How much of a block runs when its threads are long. */
typedef enum reach_effort {
    EFFORT_FULL,    /* all of it, where that is affordable */
    EFFORT_SAMPLED, /* the threads that begin furthest on */
    EFFORT_LITTLE   /* the beginnings of those, and only at the grid's ends */
} reach_effort;

/* Each pointer among the parameters must have an array. Everything is borrowed. */
typedef struct reach_launch {
    launch_shape shape;
    reach_effort effort;
    unsigned char parameters[PARAMETER_LIMIT_BYTES];
    size_t array_count;
    reach_array arrays[MOST_PARAMETERS];
    byte_span variables[MOST_VARIABLES]; /* empty for one that keeps its initialiser */
} reach_launch;

typedef enum reach_question {
    /* `in_grid` and `with_more_blocks` at the grid's ends only, with long threads cut short. */
    REACH_GLANCE,
    /* `in_grid`, `with_more_blocks` and `is_unbounded`. */
    REACH_EXTENTS,
    /* All but `with_more_blocks`; nothing is sought past an array's length. */
    REACH_COVERAGE,
    /* `uses_threads_in_2d` and `uses_blocks_in_2d`. */
    REACH_DIMENSIONS
} reach_question;

/* A reach is a length that holds every item that was touched. */
typedef struct array_reach {
    size_t in_grid;
    size_t with_more_blocks;
    bool is_unbounded;        /* no guard stops further blocks from reaching further */
    bool has_work_left;       /* the block after the last would have work of its own in the array */
    bool has_blocks_past_end; /* the last block starts past the end, and no guard stops the next */
} array_reach;

typedef struct reach_answer {
    bool is_complete; /* if not, time ran out, and the reaches are lower bounds */
    bool is_sampled;  /* threads were so long that only some of a block ran to their ends */
    bool uses_threads_in_2d;
    bool uses_blocks_in_2d;
    array_reach arrays[MOST_PARAMETERS];
} reach_answer;
