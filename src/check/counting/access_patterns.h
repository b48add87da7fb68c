/* Which of the host's accesses a GPU would issue, and how wide. Its compiler keeps known values in
 * registers, and joins aligned neighbours. Here a pattern that holds throughout a block is taken to
 * be one that the compiler can prove. */
#pragma once

#include "check/counting/count_log.h"

enum { MOST_SITE_LOOPS = 4, MOST_ALIAS_SETS = MOST_COUNTED_ARRAYS + 1 };

/* What holds of each execution of an instruction that comes at a new turn of one loop. */
typedef struct turn_pattern {
    uint8_t loop; /* as in a loop_turn */
    bool has_steady_step;
    bool is_in_register;
    int32_t step_bytes;   /* from the thread's previous one */
    uint32_t offset_bits; /* that any offset has */
    uint64_t executions;
} turn_pattern;

/* One instruction's use of one array. The caller sets the first five fields, once. */
typedef struct access_site {
    access_facts facts;
    size_t alias_set;    /* a write may change any array of its set */
    size_t widest_bytes; /* that the compiler may find aligned */
    bool is_shared;
    bool is_copy; /* of a struct, which has no alignment of its own size */

    uint64_t executions;
    uint32_t first_offset_bytes;
    uint32_t varying_bits;  /* of its offsets */
    uint64_t piece_changes; /* executions beyond the 16 bytes that the thread's previous one read */
    uint32_t change_bits;   /* that any of their offsets has */
    unsigned first_thread;
    struct access_site *partner; /* an earlier access of the same turn, to the same 16 bytes */
    int32_t partner_distance_bytes;
    size_t pattern_count;
    turn_pattern patterns[MOST_SITE_LOOPS];

    /* From access_patterns_conclude(). */
    double issued_share; /* of its executions; 0 if another's request covers it */
    double steady_share; /* those that are issued again for the same address */
    uint32_t request_bytes;
    uint32_t request_count; /* of each issued execution, for consecutive bytes */
} access_site;

typedef struct timed_offset {
    uint32_t offset_bytes;
    uint32_t time;
} timed_offset;

/* One thread's latest accesses to one alias set. */
typedef struct alias_history {
    const void *written;
    const void *used;
    uint32_t write_time;
    uint32_t move_time; /* at which `used` last changed */
} alias_history;

/* Zeroed is empty. Times count the block's accesses. */
typedef struct access_patterns {
    size_t site_count;
    access_site sites[MOST_COUNTED_ACCESSES];
    unsigned row_threads;
    uint32_t now;
    uint32_t block_time;
    uint32_t barrier_time;
    uint32_t meeting_times[MOST_THREADS]; /* with other lanes */
    uint32_t turn_times[MOST_THREADS];
    timed_offset latest[MOST_COUNTED_ACCESSES][THREAD_COLUMNS];
    alias_history histories[MOST_ALIAS_SETS][THREAD_COLUMNS];
} access_patterns;

void access_patterns_begin_block(access_patterns *patterns, unsigned row_threads);

typedef struct site_execution {
    unsigned thread;
    uint8_t loop;
    bool is_volatile;
    const void *address;
    uint32_t offset_bytes;
} site_execution;

void access_patterns_note(access_patterns *patterns, access_site *site, const site_execution *made);

/* At the block's end, completes each site. */
void access_patterns_conclude(access_patterns *patterns);
