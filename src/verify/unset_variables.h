/* Variables that a kernel reads, and that only host code would have set. */
#pragma once

#include "load/loaded_job.h"

/* Whether a run of the job had zeros for such a variable. If so, `reason` says what to give.
 */
bool unset_variable_find(const loaded_job *kernel, const trial *finished, text *reason);
