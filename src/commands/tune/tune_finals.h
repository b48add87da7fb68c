/* The fastest few configurations: checked for bugs that outputs do not show, and timed together. */
#ifndef COMMANDS_TUNE_TUNE_FINALS_H
#define COMMANDS_TUNE_TUNE_FINALS_H

#include "commands/tune/tune_trials.h"

ww_status tuning_hold_finals(tuning *state);

#endif
