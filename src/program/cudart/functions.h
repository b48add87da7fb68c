/* A kernel's limits, its attributes, and how many of its blocks an H100 would hold. */
#pragma once

#include "program/cudart/records.h"

int function_max_threads(const program_kernel *kernel);
int function_max_dynamic_shared_bytes(const program_kernel *kernel);

/* On one multiprocessor. Registers are not known, and are taken never to be the limit. */
int function_resident_blocks(const program_kernel *kernel, int block_threads, size_t shared_bytes);
