/* Outputs that held the answer before the launch. */
#ifndef VERIFY_STALE_OUTPUTS_H
#define VERIFY_STALE_OUTPUTS_H

#include "verify/verification.h"

/* Sets `stale` in each outcome. */
ww_status stale_outputs_probe(verification *state);

#endif
