/* Settling what a job's words leave open: which array sets the count, how long guessed arrays are,
 * and whether the default launch will do. */
#ifndef LOAD_SIZES_H
#define LOAD_SIZES_H

#include "load/loaded_job.h"

/* What a loaded job and those derived from it share. The first of them to be bound learns it, so
 * that all have arrays of the same lengths and no other needs watching. The caller frees *sizes. */
ww_status shared_sizes_create(struct shared_sizes **sizes);
void shared_sizes_free(struct shared_sizes *sizes);

/* Sets `bound` for a loaded job that is compiled. `checked` is its first kernel's build for the
 * checker, if the caller has one, or NULL. */
ww_status loaded_job_settle_sizes(loaded_job *settled, const device_info *device,
                                  const kernel_image *checked);

/* From length_advice.c. */

/* Makes each `out-of-bounds` finding about an array of guessed length say so, with the words for
 * lengths that suffice. */
void loaded_job_advise_on_findings(const loaded_job *checked, finding_list *findings);
void legacy_loaded_job_advise_on_findings(const loaded_job *checked, json_t *result);

/* Adds the same to the message of a WW_ERROR_FAULT. Returns `status`. */
ww_status loaded_job_advise_on_fault(const loaded_job *faulted, ww_status status);

/* For length_advice.c: a length that holds all that the job was seen to touch of a buffer, if its
 * guessed one does not; else 0. */
size_t loaded_job_sufficient_length(const loaded_job *asked, size_t buffer);

#endif
