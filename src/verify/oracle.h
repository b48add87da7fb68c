/* Building and running what a kernel's outputs should equal: the CPU, or a host reference. */
#pragma once

#include "verify/verification.h"

/* Compiles the oracle. It may be a background step, and a failure waits for oracle_run(). */
ww_status verification_prepare(void *verifier);

/* Optional, after that and the first launch: starts the oracle if it can run beside other steps. */
void verification_start(verification *state);

/* A CPU that cannot run the kernel leaves the kind ORACLE_NONE and a reason. */
ww_status oracle_run(verification *state);
/* Whether it may run while the device or the checker uses the same inputs. */
bool oracle_can_overlap(const verification *state);
/* Whether the outputs of some of its blocks can be compared without the rest. */
bool oracle_can_be_sampled(const verification *state);
