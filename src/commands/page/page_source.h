/* The source that a page holds: what its kernels reach, and nothing else of the file. */
#pragma once

#include "load/loaded_job.h"

/* The loaded job must be compiled, from source. `architecture` sets __CUDA_ARCH__. */
json_t *page_source_describe(const loaded_job *described, int architecture);
