/* The library that the CUDA driver and NVTX load into a profiled process. It needs only the C
 * library and CUPTI. Whatever goes wrong in it costs records, never the program. */
#pragma once

#include <stdbool.h>

#define AGENT_ENTRY __attribute__((visibility("default")))

/* Reads the settings and makes the spool, once a process. Returns whether to record in it. */
bool agent_prepare(void);
