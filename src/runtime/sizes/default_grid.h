/* The threads of a direct call that gives no grid. A kernel is watched once for each size that
 * leaves a doubt, and remembers the answer. */
#pragma once

#include "runtime/runtime.h"

/* Keeps a copy of the request, by which the kernel can be built for watching. NULL is for compiled
 * code. The caller frees *memory. */
ww_status grid_memory_create(const compile_request *request, struct grid_memory **memory);
void grid_memory_free(struct grid_memory *memory);

/* The size parameter, or else the longest array, of arguments that have been packed. */
ww_status arguments_count_threads(const ww_kernel *kernel, const ww_argument *arguments,
                                  const unsigned char *packed, size_t *threads);

/* What WW_THREADS_AUTO comes to, with the block of `shape`. Fails unless that does all the work. */
ww_status default_grid_threads(ww_kernel *kernel, const ww_argument *arguments,
                               const unsigned char *packed, const launch_shape *shape,
                               size_t *threads);
