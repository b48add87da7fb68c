/* The fastest few configurations: checked for bugs that outputs do not show, and timed together. */
#pragma once

#include "commands/tune/tune_trials.h"

ww_status tuning_hold_finals(tuning *state);
