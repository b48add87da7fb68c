/* A variant of a subject: built on any thread, then run and checked on the command's. */
#ifndef LOAD_VARIANT_H
#define LOAD_VARIANT_H

#include "load/loaded_job.h"
#include "trial/job_build.h"

/* Zeroed is empty. It must not be moved once built. */
typedef struct candidate {
    subject kernel;
    side *built;
    ww_status status;
    text error; /* a message belongs to the thread that failed */
} candidate;

/* Compiles and binds `source` under the base's words and then `extra`. The outcome is kept in the
 * candidate. */
void candidate_build(candidate *made, const subject *base, byte_span source, const settings *extra,
                     const device_info *device);

/* Keeps a failure and its message in the candidate. Returns `status`. */
ww_status candidate_settle(candidate *made, ww_status status);

/* Gives a built one its inputs: the lender's, if they are what its own would be. `lender` may be
 * NULL. */
ww_status candidate_fill(candidate *made, const subject *lender);

/* Fills it so, and launches it once. A write out of bounds is a fault. The outcome is kept, and
 * returned. */
ww_status candidate_run(candidate *made, const subject *lender, worker *runner);

void candidate_free(candidate *freed);

#endif
