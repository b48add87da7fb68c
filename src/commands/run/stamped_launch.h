/* `run --block-clocks`: one launch of a copy of the kernel that stamps each block. */
#ifndef COMMANDS_RUN_STAMPED_LAUNCH_H
#define COMMANDS_RUN_STAMPED_LAUNCH_H

#include "trial/context.h"

/* Adds `block_clocks`, or null and a note. */
void stamped_launch_measure(command_context *context, const job *work);

#endif
