/* A captured launch's arrays in the checker's memory, related as they were in the program. Arrays
 * that share an allocation become one, since a kernel may rightly reach any of it. */
#pragma once

#include "check/global_memory.h"

/* The buffer whose array holds this one's bytes: the first of its allocation. */
size_t captured_arrays_holder(const job_layout *layout, size_t buffer);

/* What a kernel gets for a buffer. */
uintptr_t captured_arrays_address(const job_layout *layout, const global_memory *memory,
                                  size_t buffer);

/* Joins the arrays of each allocation, and translates stored addresses. Call it once. */
ww_status captured_arrays_arrange(job_layout *layout, global_memory *memory);
