/* Timing your own launches the way `warpwatch run` does. */
#ifndef WARPWATCH_SAMPLER_H
#define WARPWATCH_SAMPLER_H

#include <stddef.h>
#include <warpwatch/stream.h>

typedef struct ww_timing ww_timing;

/* A status other than WW_OK ends the sampling and is returned. */
typedef ww_status (*ww_callback)(void *context);

typedef enum ww_clock {
    /* Events queued behind a gate, less their measured overhead. The host clock on the CPU. */
    WW_CLOCK_EVENTS = 0,
    /* CUPTI's kernel records, or events where CUPTI is missing or another profiler holds it. Once
     * attached, CUPTI makes the process's later launches a little slower. */
    WW_CLOCK_CUPTI = 1,
    /* The host clock around the launch and the wait for it. */
    WW_CLOCK_HOST = 2
} ww_clock;

typedef enum ww_cache {
    WW_CACHE_COLD = 0, /* the last-level cache is flushed before each sample */
    WW_CACHE_WARM = 1
} ww_cache;

/* Set `size` to sizeof(ww_sampler_options). Zero means default. */
typedef struct ww_sampler_options {
    size_t size;
    ww_callback reset; /* runs before each sample, untimed: restore what the launch overwrites */
    ww_stream *stream; /* the stream that the launch uses */
    ww_clock clock;
    ww_cache cache;
    size_t samples;    /* default: as many as a tight interval needs */
    double max_time_s; /* default: 1 s, or no limit when `samples` is set */
} ww_sampler_options;

/* Warms up, then times `launch`, which should queue its work and not wait for it. `options` may be
 * NULL. The caller frees *timing. */
WW_API ww_status ww_sample(ww_device *device, ww_callback launch, void *context,
                           const ww_sampler_options *options, ww_timing **timing);
WW_API void ww_timing_free(ww_timing *timing);

WW_API double ww_timing_median_ns(const ww_timing *timing);

/* The median's 95% interval. Under six samples it is their range, and with one it is NaN. */
WW_API double ww_timing_low_ns(const ww_timing *timing);
WW_API double ww_timing_high_ns(const ww_timing *timing);

/* The samples in the order taken. The timing owns them. */
WW_API size_t ww_timing_count(const ww_timing *timing);
WW_API const double *ww_timing_samples_ns(const ww_timing *timing);

/* The clock that was really used. */
WW_API ww_clock ww_timing_clock(const ww_timing *timing);

/* What to know before trusting the figure, such as throttling, a line each; "" if nothing. */
WW_API const char *ww_timing_warnings(const ww_timing *timing);

#endif
