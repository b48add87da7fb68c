/* From the comparisons of the outputs to a verdict, messages and notes. */
#pragma once

#include "verify/outcome.h"
#include "verify/verification.h"

/* The worst of the outputs' verdicts. */
verdict verification_verdict(const verification *state);

/* `values` is empty, or names the inputs that stood in for the job's own. */
void verification_conclude(const verification *state, const char *values,
                           verification_outcome *concluded);
