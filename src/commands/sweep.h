/* --sweep: a command's work once for each value of one name, on the same workers. */
#pragma once

#include "trial/context.h"

typedef ww_status (*sweep_work)(command_context *context, const command_request *typed);

/* Adds `sweep`, whose points are results of that kind from `work`. */
ww_status sweep(command_context *context, const char *kind, sweep_work work,
                const command_request *typed);
