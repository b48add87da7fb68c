/* Telling Python's floor division from a comment of C. */
#pragma once

#include "base/text.h"

/* Refuses a `//` that stands between a value and what reads as a divisor, since C would drop the
 * rest of the line. `context` holds the names that the code can use, besides its own. */
ww_status floor_division_refuse(const char *code, const char *context);
