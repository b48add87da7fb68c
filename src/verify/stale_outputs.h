/* Outputs that held the answer before the launch. */
#pragma once

#include "verify/verification.h"

/* Sets `stale` in the output's outcome. */
ww_status stale_output_probe(verification *state, size_t buffer);
