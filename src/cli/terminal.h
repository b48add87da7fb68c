/* The terminal: colour, progress, errors and interrupts. */
#pragma once

#include "base/text.h"

/* Shows ww_last_error(), and returns the exit status for `status`. */
int terminal_fail(ww_status status);

/* NULL clears the line. Does nothing unless standard error is a terminal. */
void terminal_progress(const char *activity);

bool terminal_has_colour(int descriptor);
ww_status terminal_write(const text *output);

/* Makes an interrupt end the workers and compilers too. */
void terminal_handle_signals(void);
