/* `run --list` and `run --compile-only`: looking at a file's kernels without running them. */
#pragma once

#include "trial/context.h"

ww_status inspect(command_context *context, const command_request *typed);
