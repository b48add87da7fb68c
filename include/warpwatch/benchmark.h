/* Timing a function that uses GPUs through any library. */
#ifndef WARPWATCH_BENCHMARK_H
#define WARPWATCH_BENCHMARK_H

#include <warpwatch/sampler.h>

typedef struct ww_benchmark ww_benchmark;

typedef enum ww_benchmark_part {
    WW_BENCHMARK_FIRST_CALL = 0, /* the first call, and the wait for what it queued */
    WW_BENCHMARK_WALL = 1,       /* a later call, and that wait */
    WW_BENCHMARK_KERNELS = 2,    /* the time in a call during which some kernel ran */
    WW_BENCHMARK_COPIES = 3      /* the same for copies and memsets */
} ww_benchmark_part;

/* Set `size` to sizeof(ww_benchmark_options). Zero means default. */
typedef struct ww_benchmark_options {
    size_t size;
    ww_callback prepare; /* runs just before each call, untimed; it must not use a GPU */
    size_t samples;      /* these two are as for ww_sample(), and hold for each part */
    double max_time_s;
} ww_benchmark_options;

/* Calls `call` many times on this thread, and after each waits for the process's GPUs. It starts
 * no driver and makes no context. `options` may be NULL. The caller frees *benchmark. */
WW_API ww_status ww_benchmark_run(ww_callback call, void *context,
                                  const ww_benchmark_options *options, ww_benchmark **benchmark);
WW_API void ww_benchmark_free(ww_benchmark *benchmark);

/* NULL for a part that could not be measured; the notes say why. The benchmark owns the timing. */
WW_API const ww_timing *ww_benchmark_timing(const ww_benchmark *benchmark, ww_benchmark_part part);

/* What to know before trusting the figures, a line each; "" if nothing. */
WW_API const char *ww_benchmark_notes(const ww_benchmark *benchmark);

/* The figures and the notes, for people to read. The benchmark owns both texts. */
WW_API const char *ww_benchmark_text(const ww_benchmark *benchmark);

#endif
