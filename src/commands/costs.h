/* What a launch costs besides its time: bytes and copies. */
#pragma once

#include "load/loaded_job.h"

/* NaN stands for unknown. */
typedef struct launch_costs {
    double bytes;
    bool bytes_are_estimated;
    double flops;
    ceiling arithmetic;
    double memory_ceiling;
    double arithmetic_ceiling;
    double upload_ns;   /* of the arrays that the kernel reads */
    double download_ns; /* of those that it changes */
} launch_costs;

/* Reads --bytes and --flops, before anything runs. */
ww_status costs_read(const loaded_job *asked, launch_costs *costs);

/* Completes them from the first launch. Where its distinct bytes were not counted, and are NaN,
 * the arrays' sizes stand in. */
void costs_count(launch_costs *costs, trial *finished, double distinct_bytes);

/* NaN, with a note, if it cannot be measured. */
double costs_get_ceiling(command_context *context, ceiling which);

/* Gets the ceilings that the rates need. One that cannot be measured stays unknown. */
void costs_get_ceilings(launch_costs *costs, command_context *context);

/* Times the same copies from pageable and from pinned memory. */
ww_status costs_time_copies(trial *finished, copy_times *times);

/* Whether the bytes in that time are too many to have passed through the memory. */
bool costs_have_doubtful_rate(const launch_costs *costs, double median_ns,
                              const device_info *device);

/* Adds `rates`. */
void costs_describe_rates(const launch_costs *costs, double median_ns, command_context *context);
