/* What the system's list of a process's mappings tells the checker. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Whether that process can use the address. The list is read once for each `step`. Any thread may
 * call this. */
bool host_mappings_hold(pid_t process, uint64_t step, uintptr_t address);

/* Makes all this process's writable mappings of the file private. Returns whether it could. */
bool host_mappings_detach(int descriptor);
