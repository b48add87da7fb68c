/* The part of `explain`'s screen that shows the counts. */
#pragma once

#include "report/text/screen.h"

/* The headroom, and the costly lines with their counts. */
void screen_counts(screen *view, const json_t *result);
