/* --patch: a combination of fixes as a diff of the user's file. */
#pragma once

#include "advice/fixes.h"
#include "load/loaded_job.h"

/* Writes the file that the job's options name, and adds `patch` to the result. */
ww_status patch_write(const loaded_job *given, const fix_catalogue *catalogue, combination chosen,
                      json_t *result);
