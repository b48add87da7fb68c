/* Placing an access in the array that it is meant for. */
#pragma once

#include "check/block_runner.h"

/* Completes an event that has its address, which is not on the thread's stack. Returns false for
 * memory that is not the kernel's concern, such as the prelude's. */
bool locate_access(block_runner *runner, memory_event *event);
