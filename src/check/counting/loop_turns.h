/* Which turn of which loops each thread is in. The lanes of a warp that reach one instruction in
 * the same turns make one request, however they have branched before. */
#pragma once

#include "check/counting/count_log.h"

enum { MOST_LOOPS = 64, MOST_OPEN_LOOPS = 16 };

typedef struct loop_turn {
    uint64_t key; /* of the turns of all the loops around it */
    float weight; /* how many turns it stands for; 0 if it is not in the sample */
    uint8_t loop; /* the innermost that is past its first turn, from 1; 0 for none */
} loop_turn;

/* One that a thread has gone round, and may have left. */
typedef struct open_loop {
    uint32_t position; /* of its first basic block, on the thread's path */
    uint32_t turn;
    loop_turn outside;
    loop_turn inside;
} open_loop;

typedef struct thread_path {
    loop_turn now;
    uint32_t length;
    uint32_t open_count;
    uint64_t seed; /* of the sample, which is the same for a warp's lanes */
} thread_path;

/* Zeroed is empty. */
typedef struct loop_tracker {
    size_t loop_count;
    uint8_t loop_begun_at[MOST_BASIC_BLOCKS];
    uint64_t loops_around[MOST_BASIC_BLOCKS]; /* a bit for each */
    thread_path threads[MOST_THREADS];
    open_loop open[MOST_OPEN_LOOPS][MOST_THREADS + 1];
    uint16_t paths[MOST_BASIC_BLOCKS][THREAD_COLUMNS];
    uint16_t positions[MOST_BASIC_BLOCKS][THREAD_COLUMNS];
} loop_tracker;

/* What it has learned of the loops stays until this is called. */
void loop_tracker_forget(loop_tracker *tracker);

void loop_tracker_begin_block(loop_tracker *tracker, uint64_t block, unsigned thread_count);

/* Moves the thread on, and sets its `now`. Returns whether it has begun another turn. */
bool loop_tracker_enter(loop_tracker *tracker, unsigned thread, unsigned basic_block);
