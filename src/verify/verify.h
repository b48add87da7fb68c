/* Verifying a kernel's outputs against the CPU, a host reference, a baseline or expected data. */
#pragma once

#include "load/variant.h"
#include "verify/oracle.h"
#include "verify/verdict.h"

/* Reads the user's rules. With a `baseline`, which has run, that takes the place of the CPU. The
 * caller frees *created. */
ww_status verification_create(command_context *context, const loaded_job *kernel,
                              job_build *baseline, verification **created);
void verification_free(verification *freed);

/* Runs the oracle if it has not run, and compares `tested`, a build of `kernel` that has run.
 * `partners` pairs the buffers, with SIZE_MAX for none; NULL pairs them by name. The caller frees
 * *outcome, which starts empty. */
ww_status verification_judge(verification *state, const loaded_job *kernel, job_build *tested,
                             const size_t *partners, verification_outcome *outcome);

/* All of those steps, for one job that has run. */
ww_status verification_judge_once(command_context *context, const variant *tested,
                                  verification_outcome *outcome);

/* Whether a run had zeros for a variable that only host code sets. `reason` says what to give. */
bool unset_variable_find(const loaded_job *kernel, const trial *finished, text *reason);
