/* Reading a finished benchmark. */
#include "measure/benchmark.h"

#include "base/units.h"

#include <string.h>

static const struct {
    const char *label;
    const char *one;
    const char *many;
} wording[BENCHMARK_PARTS] = {
    [WW_BENCHMARK_FIRST_CALL] = {"first call", NULL, NULL},
    [WW_BENCHMARK_WALL] = {"wall time", NULL, NULL},
    [WW_BENCHMARK_KERNELS] = {"kernel time", "kernel", "kernels"},
    [WW_BENCHMARK_COPIES] = {"copy time", "copy or memset", "copies and memsets"},
};

static void describe_wall(const ww_timing *timing, text *view)
{
    size_t count = ww_timing_count(timing);
    if (count == 1)
        text_add(view, "   one call");
    else
        text_printf(view, "   median of %zu calls, within %s to %s", count,
                    units_fine_time(ww_timing_low_ns(timing)).text,
                    units_fine_time(ww_timing_high_ns(timing)).text);
}

static void describe_count(ww_benchmark *benchmark, ww_benchmark_part part)
{
    size_t fewest = benchmark->fewest_in_call[part];
    size_t most = benchmark->most_in_call[part];
    text_printf(&benchmark->view, "   %zu", fewest);
    if (most != fewest)
        text_printf(&benchmark->view, " to %zu", most);
    text_printf(&benchmark->view, " %s a call", most == 1 ? wording[part].one : wording[part].many);
}

static void describe_part(ww_benchmark *benchmark, ww_benchmark_part part)
{
    enum { FIGURE_COLUMNS = 10 };
    const ww_timing *timing = ww_benchmark_timing(benchmark, part);
    quantity figure = timing ? units_fine_time(ww_timing_median_ns(timing)) : (quantity){"unknown"};
    /* printf counts bytes, and this sign has two. */
    int width = FIGURE_COLUMNS + (strstr(figure.text, "µ") != NULL);
    text_printf(&benchmark->view, "%-12s%*s", wording[part].label, width, figure.text);
    if (timing && part == WW_BENCHMARK_WALL)
        describe_wall(timing, &benchmark->view);
    if (timing && wording[part].one)
        describe_count(benchmark, part);
    text_add(&benchmark->view, "\n");
}

ww_status benchmark_describe(ww_benchmark *benchmark)
{
    for (int part = 0; part < BENCHMARK_PARTS; part++)
        describe_part(benchmark, (ww_benchmark_part)part);
    WW_TRY(text_status(&benchmark->notes));
    for (const char *line = text_string(&benchmark->notes); *line;) {
        int length = (int)strcspn(line, "\n");
        text_printf(&benchmark->view, "note: %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
    return text_status(&benchmark->view);
}

const ww_timing *ww_benchmark_timing(const ww_benchmark *benchmark, ww_benchmark_part part)
{
    bool is_known = (unsigned)part < BENCHMARK_PARTS && benchmark->parts[part].samples_ns.count > 0;
    return is_known ? &benchmark->parts[part] : NULL;
}

const char *ww_benchmark_notes(const ww_benchmark *benchmark)
{
    return text_string(&benchmark->notes);
}

const char *ww_benchmark_text(const ww_benchmark *benchmark)
{
    return text_string(&benchmark->view);
}
