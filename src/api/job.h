/* The public job, as this folder sees it. */
#pragma once

#include "api/memory_arguments.h"

#include <warpwatch/job.h>

struct ww_job {
    memory_arguments given; /* the source and the expectations */
    memory_arguments launch;
};
