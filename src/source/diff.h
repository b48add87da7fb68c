/* The lines in which two texts differ. Lines end at LF, and all other bytes are kept as they are.
 */
#pragma once

#include "base/text.h"

/* Appends a unified diff for `patch --binary`; nothing if the texts are equal. */
ww_status diff_write(byte_span before, byte_span after, const char *path, text *diff);

/* The line of `before` that a line of `after` is, or took the place of. Lines count from 1, and 0
 * stays 0. */
int diff_line_before(byte_span before, byte_span after, int line);
