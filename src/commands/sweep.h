/* --sweep: a command's work once for each value of one name, on the same workers. */
#ifndef COMMANDS_SWEEP_H
#define COMMANDS_SWEEP_H

#include "trial/context.h"

/* Fills bench->result from the typed words. */
typedef ww_status (*bench_work)(command_context *context, const settings *typed);

/* A whole command. With --sweep the result has `sweep`, whose points are results of `work`. */
ww_status sweep_or_once(const workflow_host *host, const char *kind, bench_work work,
                        const settings *typed, json_t **result);

#endif
