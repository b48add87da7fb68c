/* Comparing each output with what it should be. */
#pragma once

#include "verify/verification.h"

/* Sets the outcomes, and looks into what differs. */
ww_status outputs_compare(verification *state);

/* Then adds those that no run changed, but that the kernel writes when they start as poison. */
ww_status outputs_compare_rewritten(verification *state);
