/* The layout that calls a host function on another job's buffers. */
#pragma once

#include "job/job.h"

/* Parameters are
 * matched by name, else by position in the first launch; a size parameter that has no match takes
 * `default_count`. The function stands for one iteration, unless it has a parameter `iterations`.
 * Each match by position adds a line to `guesses`. */
ww_status job_for_host_function(const job *kernels, const kernel_signature *function,
                                size_t default_count, job_layout *layout, text *guesses);
