/* A variant of a loaded job: built on any thread, then run and checked on the command's. */
#pragma once

#include "load/loaded_job.h"
#include "trial/job_build.h"

/* Zeroed is empty. It must not be moved once built. */
typedef struct variant {
    loaded_job kernel;
    job_build *built;
    kept_status outcome;
} variant;

/* Compiles and binds `source` under the base's words and then `extra`. The outcome is kept in the
 * variant. */
void variant_build(variant *made, const loaded_job *base, byte_span source,
                   const command_request *extra, const device_info *device);

/* Gives a built one its inputs: the lender's, if they are what its own would be. `lender` may be
 * NULL. */
ww_status variant_fill(variant *made, const loaded_job *lender);

/* Fills it so, and launches it once. A write out of bounds is a fault. The outcome is kept, and
 * returned. */
ww_status variant_run(variant *made, const loaded_job *lender, worker *runner);

void variant_free(variant *freed);
