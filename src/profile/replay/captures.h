/* Turning the agent's spooled launches into captures. */
#pragma once

#include "profile/record/recording.h"
#include "profile/replay/replay.h"

/* Between the times of launches that do not stand for each other. */
#define UNLIKE_RATIO 2.0

/* The totals of one kernel. Its times are NaN if no launch was timed. */
typedef struct profiled_kernel {
    const char *symbol;
    const char *name;
    const char *short_name;
    double total_ns;
    double mean_ns;
    bool is_only_in_graphs;
} profiled_kernel;

/* Proves the kernel's best capture, and saves it to `destination`, or with NULL where it is.
 * `replayed` gets its folder and its GPU. A failure's message is the reason. `is_short` may be
 * NULL, and tells whether the launch was far shorter than the kernel's mean. */
ww_status captures_prove(const workflow_host *host, const recording *run,
                         const profiled_kernel *kernel, const char *destination,
                         command_request *replayed, bool *is_short);
