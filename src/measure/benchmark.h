/* The figures of a benchmark. */
#ifndef MEASURE_BENCHMARK_H
#define MEASURE_BENCHMARK_H

#include "measure/sampler.h"

#include <warpwatch/benchmark.h>

enum { BENCHMARK_PARTS = WW_BENCHMARK_COPIES + 1 };

struct ww_benchmark {
    ww_timing parts[BENCHMARK_PARTS];       /* with no samples where unknown */
    size_t fewest_in_call[BENCHMARK_PARTS]; /* kernels or copies */
    size_t most_in_call[BENCHMARK_PARTS];
    text notes;
    text view;
};

/* Writes the view, once all else is there. */
ww_status benchmark_describe(ww_benchmark *benchmark);

#endif
