/* Runs that show whether differences come from rounding, or from the clock. */
#pragma once

#include "verify/verification.h"

/* Fills in `clock_masks`. */
void probe_clock(verification *state);
/* Notes how far the differences move, and drops those that it explains. */
void probe_rounding(verification *state);
