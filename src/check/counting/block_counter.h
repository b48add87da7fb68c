/* What one host thread knows of the block that it counts, and adding that to the launch's log. */
#pragma once

#include "check/counting/access_patterns.h"
#include "check/counting/footprints.h"
#include "check/counting/request_sample.h"

typedef struct followed_footprint {
    footprint marks;
    size_t bytes_by_warp[MOST_BLOCK_WARPS]; /* that each was the first to use */
} followed_footprint;

typedef struct followed_array {
    const region *bounds;
    followed_footprint read;
    followed_footprint written;
} followed_array;

/* Zeroed is empty. Its tables take memory only where they are used. An access's `array` is its
 * place in `arrays`. */
typedef struct block_counter {
    uint64_t block;
    unsigned thread_count;
    uint32_t dropped_warps; /* a bit for each that was not followed to its end */
    bool is_partial;        /* a thread was not followed to its end */
    bool is_full;           /* a table had no room for something of this launch */
    uint64_t events;

    size_t array_count;
    followed_array arrays[MOST_COUNTED_ARRAYS];
    key_index access_index;
    key_index basic_block_index;
    uint32_t basic_block_codes[MOST_BASIC_BLOCKS];
    loop_tracker loops;
    access_patterns patterns;
    request_sample sample;
} block_counter;

/* Forgets the launch before, in this counter or in what all counters share. */
void block_counter_forget(block_counter *counter);
void block_counters_forget(void);

void block_counter_begin(block_counter *counter, uint64_t block, const launch_shape *shape);

/* Adds the finished block to the log. Any thread may call this. */
void block_counter_finish(block_counter *counter, count_log *log);
