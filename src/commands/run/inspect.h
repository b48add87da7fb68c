/* `run --list` and `run --compile-only`: looking at a file's kernels without running them. */
#ifndef COMMANDS_RUN_INSPECT_H
#define COMMANDS_RUN_INSPECT_H

#include "commands/commands.h"

/* Whether the words hold one of their options. */
bool inspect_is_asked(const settings *typed);

ww_status workflow_inspect(const workflow_host *host, const settings *typed, json_t **result);

/* Whether one of several kernels did not build. */
bool inspect_has_failed(const json_t *result);

#endif
