/* Running a workflow inside someone else's program. */
#pragma once

#include "commands/commands.h"

#include <locale.h>
#include <warpwatch/job.h>

/* Numbers are read and written with a point, whatever the program's locale. Returns this thread's
 * earlier locale, for uselocale(). */
locale_t use_plain_locale(void);

/* Runs it so that it and the calling program do not disturb each other. */
ww_status workflow_run_hosted(const workflow *work, const command_request *typed,
                              const ww_job_options *options, command_result *result);
