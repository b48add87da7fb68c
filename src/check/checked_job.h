/* A job inside the checker's process: its modules, its arrays, and the launch in hand. That process
 * frees nothing. */
#pragma once

#include "check/engine.h"

typedef struct checked_job {
    defect_log *log;
    global_memory global;
    bool is_variable_set[MOST_BUFFERS];
    cpu_function *functions[MOST_LAUNCHES];
    module_memory modules[MOST_LAUNCHES];
    token_list texts[MOST_LAUNCHES];
    bool orders_blocks[MOST_LAUNCHES]; /* a block may wait for those before it */
    block_runner *runners;             /* one for each host thread */

    checked_launch current;
    cpu_launch launch;
    void *arguments[MOST_PARAMETERS];
} checked_job;

/* `inputs` is the descriptor of the job's snapshot. */
ww_status checked_job_load(defect_log *log, int inputs, checked_job *loaded);

ww_status checked_job_begin_step(checked_job *running, const job_step *step);
void checked_job_end_step(checked_job *running);

/* On host thread `thread`. Returns whether the block ended before the deadline. */
bool checked_job_run_block(checked_job *running, size_t thread, uint64_t block,
                           int64_t deadline_ns);
