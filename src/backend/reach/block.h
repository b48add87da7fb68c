/* In the process that measures a reach: running one block, and seeing what it touches. */
#pragma once

#include "backend/cpu/function.h"
#include "backend/reach/question.h"

typedef struct block_place {
    launch_shape shape;
    uint32_t index[3];
    /* Only these threads run. A count of 0 is all. */
    unsigned first_thread;
    unsigned thread_count;
} block_place;

/* In items; both are 0 where nothing was touched. Accesses before the array do not count. */
typedef struct touched_range {
    size_t first;
    size_t end;
} touched_range;

typedef struct block_trace {
    uint64_t access_count;
    bool is_sampled;      /* some threads were cut short */
    uint64_t places_hash; /* of all accesses to arrays */
    uint64_t values_hash; /* of what the first writes left */
    touched_range arrays[MOST_PARAMETERS];
} block_trace;

/* Once in a process. The arguments must outlive it. */
bool reach_block_prepare(const cpu_function *function, const reach_launch *launch);

void reach_block_run(const block_place *place, reach_effort effort, block_trace *trace);

/* The arrays get their first values back. */
void reach_block_reset_arrays(void);
