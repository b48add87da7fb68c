/* Launching kernels, and refusing the launches that an H100 refuses. */
#pragma once

#include "program/cudart/records.h"

/* The operation's payload is good until the next is prepared. */
cudaError_t launch_prepare(kernel_launch wanted, void **arguments, operation *next);

kernel_launch launch_of(program_kernel *kernel, dim3 grid, dim3 block, size_t shared_bytes);
