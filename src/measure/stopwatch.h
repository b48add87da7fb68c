/* Taking one sample of some work: reset, flush, gate, and read a clock. */
#pragma once

#include "runtime/kernel.h"

typedef struct stopwatch stopwatch;

typedef struct timed_work {
    ww_callback launch;
    ww_callback reset; /* may be NULL */
    void *context;
    /* The kernels that `launch` queues, or 0 if that is unknown. Where it is known, CUPTI's figure
     * is the sum of their times, and else the span from the first one's start to the last's end. */
    uint64_t kernel_count;
} timed_work;

/* Falls back from CUPTI to events, and on a host to its clock. The caller frees *watch. */
ww_status stopwatch_create(ww_device *device, ww_clock clock, ww_stream *stream, stopwatch **watch);
void stopwatch_free(stopwatch *watch);

/* Makes ready for samples in this cache state, so that the first is no slower than the rest. */
ww_status stopwatch_prepare(stopwatch *watch, ww_cache cache);

ww_status stopwatch_measure(stopwatch *watch, const timed_work *work, double *elapsed_ns);

/* The multiprocessors' clock just now, or NaN on a host. */
ww_status stopwatch_read_megahertz(stopwatch *watch, double *megahertz);

const ww_device *stopwatch_device(const stopwatch *watch);
ww_clock stopwatch_clock(const stopwatch *watch);

/* What limits trust in its figures, a line each. */
void stopwatch_add_warnings(const stopwatch *watch, text *warnings);

/* Whether launches block, as under a debugger, a sanitizer or CUDA_LAUNCH_BLOCKING. */
bool stopwatch_is_hindered(const stopwatch *watch);

const char *clock_name(ww_clock clock);
const char *cache_name(ww_cache cache);
