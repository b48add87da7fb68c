/* Taking a reference's own rounding out of the differences. */
#pragma once

#include "verify/verification.h"

void reference_probe_in_double(verification *state);
