/* Taking a reference's own rounding out of the differences. */
#ifndef VERIFY_DOUBLE_REFERENCE_H
#define VERIFY_DOUBLE_REFERENCE_H

#include "verify/verification.h"

void reference_probe_in_double(verification *state);

#endif
