/* What to say when a kernel leaves an array whose length was a guess. */
#pragma once

#include "load/loaded_job.h"

/* Makes each `out-of-bounds` finding about an array of guessed length say so, with the words for
 * lengths that suffice. */
void loaded_job_advise_on_findings(const loaded_job *checked, finding_list *findings);

/* Adds the same to the message of a WW_ERROR_FAULT. Returns `status`. */
ww_status loaded_job_advise_on_fault(const loaded_job *faulted, ww_status status);
