/* The verification again, on wide values. */
#pragma once

#include "verify/verdict.h"

/* Optional: makes the first wide inputs early, where there is memory to spare. */
void wide_verification_prepare(verification *state);

/* Replaces the outcome if these values give a mismatch. */
ww_status wide_verification_run(verification *state, verification_outcome *concluded);
