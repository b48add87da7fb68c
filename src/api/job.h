/* The public job, as this folder sees it. */
#ifndef API_JOB_H
#define API_JOB_H

#include "api/memory_arguments.h"

#include <warpwatch/job.h>

struct ww_job {
    memory_arguments given; /* the source and the expectations */
    memory_arguments launch;
};

#endif
