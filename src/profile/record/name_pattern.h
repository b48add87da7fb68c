/* Names with % escapes, so that each process of a job can have its own. */
#pragma once

#include "base/text.h"

/* Appends the pattern with %p (`pid`), %h (the host), %q{VARIABLE} and %% filled in, and one more
 * escape, `letter`, that stands for `value` (none if it is 0). Fails with WW_ERROR_ARGUMENT on an
 * unknown escape, and with WW_ERROR_FILE on a variable that is not set. */
ww_status name_pattern_expand(const char *pattern, long long pid, char letter, long long value,
                              text *name);
