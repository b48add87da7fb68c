/* `run --list` and `run --compile-only`: looking at a file's kernels without running them. */
#ifndef COMMANDS_INSPECT_H
#define COMMANDS_INSPECT_H

#include "trial/context.h"

ww_status inspect(command_context *context, const command_request *typed);

#endif
