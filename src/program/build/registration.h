/* Making kernels and device variables register themselves, in either pass. */
#pragma once

#include "program/build/outline.h"

#include <stdint.h>

/* In the host pass a kernel's body becomes a stub, and in the device pass it gains a record. */
void register_kernels(outline *file, bool is_device_pass, bool is_checked);

/* `unit` tells this file from the others of a program. Refuses a variable that cannot be
 * registered. */
ww_status register_variables(outline *file, bool is_device_pass, uint64_t unit);
