/* Warming up, and sampling until the median is known well enough. */
#pragma once

#include "measure/statistics.h"
#include "measure/stopwatch.h"

enum { MOST_SAMPLES = 1000000 };

/* Plain data. Zero means default, as in ww_sampler_options. */
typedef struct sampling_plan {
    ww_clock clock;
    ww_cache cache;
    size_t samples;
    double max_time_s;
    bool has_run;          /* the work ran before, so a long first sample need not be thrown away */
    size_t fewest_samples; /* that the default time limit leaves; default 3 */
} sampling_plan;

/* Plain data. */
typedef struct timing_facts {
    summary time_ns;
    ww_clock clock;
    ww_cache cache;
    double megahertz; /* of the multiprocessors; NaN on a host */
    char warnings[1024];
} timing_facts;

/* Zeroed is empty. */
struct ww_timing {
    timing_facts facts;
    LIST(double) samples_ns;
};

/* Times `count` pieces of work in turn, round after round, so that drift touches all alike. Sample
 * i of each comes from the same round. The caller releases the timings, also on failure. */
ww_status sampler_run(stopwatch *watch, const sampling_plan *plan, const timed_work *works,
                      size_t count, ww_timing *timings);
void timing_release(ww_timing *timing);

/* Refuses limits that a caller of the library gave and a plan cannot have. */
ww_status sampling_check(size_t samples, double max_time_s);
