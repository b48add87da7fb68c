/* Settling what a job's options leave open: which array sets the count, how long guessed arrays
 * are, and whether the default launch will do. */
#pragma once

#include "load/loaded_job.h"

/* Sets `bound` for a loaded job that is compiled. `checked` is its first kernel's build for the
 * checker, if the caller has one, or NULL. */
ww_status loaded_job_settle_sizes(loaded_job *settled, const device_info *device,
                                  const kernel_image *checked);
