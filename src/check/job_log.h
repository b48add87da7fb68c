/* What the command and the process that checks a job share. The images follow it, one after
 * another. */
#pragma once

#include "check/counting/count_log.h"
#include "job/job.h"

typedef struct check_limits {
    bool is_quick; /* only a few blocks */
    double budget_s;
    double timeout_s; /* until which the first blocks may run on; 0 to stop them with the budget */
    count_budget counting; /* if it has blocks, the one launch is counted and not checked */
} check_limits;

typedef struct job_log {
    job_layout layout;
    kernel_signature signatures[MOST_LAUNCHES];
    size_t image_bytes[MOST_LAUNCHES];
    check_limits limits;
    defect_log found;
    count_log counts[MOST_LAUNCHES]; /* of each one's first time, but not in a quick check */
} job_log;
