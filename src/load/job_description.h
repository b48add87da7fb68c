/* A loaded job as part of a result. */
#pragma once

#include "load/loaded_job.h"

/* Identifies the arguments, the arrays and the repeats of one that is bound. */
uint64_t loaded_job_inputs_hash(const loaded_job *described);

/* Adds the kernel, file, launch and arguments, and a hash that identifies the job. */
void loaded_job_describe(const loaded_job *described, json_t *result, finding_list *findings);
