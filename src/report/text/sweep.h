/* The screen of `run --sweep`, and the lines that `compare` shares with it. */
#pragma once

#include "report/text/screen.h"

void screen_run_sweep(screen *view, const json_t *result);

/* The clock and the cache state of a table of times. */
void screen_method(screen *view, const json_t *result);
/* Why the outputs were wrong, or prove nothing, if they were. */
void screen_failed_check(screen *view, const json_t *result);
