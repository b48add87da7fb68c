/* The kernels and variables that a program has registered, whose modules load when first used. */
#pragma once

#include "program/cudart/records.h"

/* By what the kernel's name means in host code. */
cudaError_t registry_kernel(const void *function, program_kernel **found);

/* The same for one that a constructor may launch before it is registered. */
cudaError_t registry_launched_kernel(const host_kernel *host, program_kernel **found);

cudaError_t registry_variable(const void *symbol, allocation **found);

/* After the device process has ended. */
void registry_reset(void);
