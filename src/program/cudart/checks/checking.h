/* The checks of a whole program, as far as they run in its own process. */
#pragma once

#include "program/cudart/observer.h"

extern const runtime_observer checking_observer;

/* The program's host code reads a clock. */
void checking_note_clock(void);
