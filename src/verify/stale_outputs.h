/* Outputs that held the answer before the launch. */
#pragma once

#include "verify/verification.h"

/* Sets `stale` in each outcome. */
ww_status stale_outputs_probe(verification *state);
