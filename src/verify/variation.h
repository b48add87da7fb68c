/* A captured launch, run again on varied data. A program's first launches often work on zeros and
 * ones, on which a wrong launch shape gives the right bytes. */
#ifndef VERIFY_VARIATION_H
#define VERIFY_VARIATION_H

#include "load/variant.h"
#include "verify/expectations.h"

/* Zeroed is empty. It must not be moved once run. */
typedef struct variation {
    shared_memory inputs;
    job_build *baseline; /* on those inputs; NULL if it runs on none that were tried */
} variation;

/* `original` has run. If it fails on every variation, it adds a note. */
ww_status variation_run(const variant *original, finding_list *findings, variation *varied);
void variation_free(variation *freed);

/* Whether a job with the baseline's buffers gives nearly its outputs there. The message says why
 * not. */
bool variation_holds_for(const variation *varied, const job_build *tried,
                         const expectations *rules);

#endif
