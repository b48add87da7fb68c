/* The parts of results that several commands share. */
#pragma once

#include "base/result.h"
#include "measure/sampler.h"
#include "options/request.h"

json_t *describe_timing(const ww_timing *timing);

/* The value of a tuned or swept name: an integer where it is written as one, and else its text. */
json_t *describe_value(const char *written);

/* Appends the `warpwatch run` command for the typed words, less the options that `replaced` has.
 * Nothing where a program's memory holds part of the job, which no command can then repeat. */
void write_run_command(const command_request *typed, const command_request *replaced,
                       text *command);
