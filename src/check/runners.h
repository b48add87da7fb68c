/* This process's block runners: one for each host thread, with its observers. One launch is in hand
 * at a time, be it a job's or a program's. */
#pragma once

#include "check/block_runner.h"

/* The launch must stay in place until its last block has run. */
ww_status runners_begin_launch(const checked_launch *launch);

typedef struct block_turn {
    uint64_t block;
    watch_mode mode;
    int64_t deadline_ns;
} block_turn;

/* What a check spends on counts. */
extern const count_budget budget_beside_check;

/* Adds WATCH_COUNTS for a few of the blocks that are checked, if the launch is to be counted. */
watch_mode runners_mode_of(watch_mode mode, uint64_t block);

/* On the pool's thread `thread`. Returns whether the block ended before the deadline. */
bool runners_run_block(size_t thread, block_turn turn);

/* Runs all the blocks of a cooperative launch. */
ww_status runners_run_together(watch_mode mode, int64_t deadline_ns, bool *has_ended);

/* Whether a block of this launch could not finish, and so a GPU would fault or hang. */
bool runners_have_failed(void);

/* As its last block left it. */
const block_runner *runners_at(size_t thread);
