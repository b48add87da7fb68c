/* Probes that drop the differences which are only the rounding errors of larger terms. */
#pragma once

#include "verify/verification.h"

void cancellation_probe_inputs(verification *state, bool is_tested);
void cancellation_probe_arithmetic(verification *state, bool is_tested);
void cancellation_probe_constants(verification *state, bool is_tested);
