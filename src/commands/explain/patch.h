/* --patch: a winner as a diff of the user's file, with the commands that apply and repeat it. */
#pragma once

#include "advice/fix_catalogue.h"
#include "load/loaded_job.h"

/* Writes the first winner, or with --allow-rounding the second, and adds `patch` to the result. */
ww_status patch_write(command_context *context, const loaded_job *given,
                      const fix_catalogue *catalogue, combination identical, combination fastest);
