/* `run --block-clocks`: one launch of a copy of the kernel that stamps each block. */
#pragma once

#include "load/loaded_job.h"

/* Adds `block_clocks`, or null and a note. */
void stamped_launch_measure(command_context *context, const loaded_job *kernel, const job *work);
