/* Timing a function that uses GPUs through any library: alone first, and then under CUPTI. */
#include "base/options_struct.h"
#include "base/units.h"
#include "measure/sampler.h"
#include "measure/tracer.h"
#include "nvidia/cupti_timing.h"

#include <math.h>
#include <warpwatch/benchmark.h>

enum { MOST_TRACED_CALLS = 50 };

static const double default_tracing_s = 0.5;
static const double notable_overlap = 1.01;

enum { BENCHMARK_PARTS = WW_BENCHMARK_COPIES + 1 };

struct ww_benchmark {
    ww_timing parts[BENCHMARK_PARTS];       /* with no samples where unknown */
    size_t fewest_in_call[BENCHMARK_PARTS]; /* kernels or copies */
    size_t most_in_call[BENCHMARK_PARTS];
    text notes;
    text view;
};

typedef struct session {
    ww_callback call;
    void *context;
    ww_benchmark_options options;
    ww_benchmark *result;
    borrowed_driver driver;
    context_census census; /* of the latest wait */
    tracer *trace;
    bool has_tried_tracing;
} session;

/* Sums over the traced calls. */
typedef struct traced_totals {
    size_t calls;
    busy_time parts[BENCHMARK_PARTS];
    bool has_many_devices;
} traced_totals;

static ww_status wait_for_gpus(session *run)
{
    if (!run->trace)
        return contexts_wait(&run->driver, NULL, &run->census);
    context_set noted;
    WW_TRY(tracer_contexts(run->trace, &noted));
    return contexts_wait(&run->driver, &noted, &run->census);
}

static ww_status prepare(void *context)
{
    session *run = context;
    WW_TRY(driver_borrow(&run->driver));
    return run->options.prepare ? run->options.prepare(run->context) : WW_OK;
}

static ww_status call_and_wait(void *context)
{
    session *run = context;
    WW_TRY(run->call(run->context));
    return wait_for_gpus(run);
}

static ww_status summarise_part(ww_timing *timing, ww_clock clock)
{
    timing->facts = (timing_facts){.clock = clock, .cache = WW_CACHE_WARM, .megahertz = NAN};
    return summarise(timing->samples_ns.items, timing->samples_ns.count, &timing->facts.time_ns);
}

/* The call may be what loads the driver. Looking for it is not counted if there is none. */
static ww_status time_first_call(session *run)
{
    WW_TRY(driver_borrow(&run->driver));
    WW_TRY(wait_for_gpus(run));
    WW_TRY(prepare(run));
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(run->call(run->context));
    int64_t end_ns = ww_host_time_ns();
    WW_TRY(driver_borrow(&run->driver));
    WW_TRY(wait_for_gpus(run));
    if (run->census.visible_count > 0)
        end_ns = ww_host_time_ns();
    ww_timing *first = &run->result->parts[WW_BENCHMARK_FIRST_CALL];
    WW_TRY(LIST_PUSH(&first->samples_ns, (double)(end_ns - start_ns)));
    return summarise_part(first, WW_CLOCK_HOST);
}

/* To the sampler, a call and its wait are work on the host. */
static ww_status sample_wall(session *run)
{
    ww_timing *wall = &run->result->parts[WW_BENCHMARK_WALL];
    sampling_plan plan = {WW_CLOCK_HOST, WW_CACHE_WARM, run->options.samples,
                          run->options.max_time_s, .has_run = true};
    ww_device *host;
    stopwatch *watch = NULL;
    timing_release(wall);
    WW_TRY(ww_device_open("cpu", &host));
    ww_status status = stopwatch_create(host, WW_CLOCK_HOST, NULL, &watch);
    if (status == WW_OK)
        status = sampler_run(watch, &plan, &(timed_work){call_and_wait, prepare, run, 0}, 1, wall);
    stopwatch_free(watch);
    ww_device_close(host);
    return status;
}

/* The wall time stands without the other parts, so losing those is a note and no failure. */
static ww_status give_up_tracing(session *run, const char *reason)
{
    text_printf(&run->result->notes, "kernel and copy times are unknown: %s\n", reason);
    timing_release(&run->result->parts[WW_BENCHMARK_KERNELS]);
    timing_release(&run->result->parts[WW_BENCHMARK_COPIES]);
    return WW_OK;
}

/* Only CUPTI shows a context that the function pops before it returns, or uses on another thread.
 * One call is watched to find those. */
static ww_status find_hidden_contexts(session *run)
{
    run->has_tried_tracing = true;
    if (tracer_create(run->driver.version, &run->trace) != WW_OK ||
        cupti_watch_calls(true) != WW_OK) {
        give_up_tracing(run, ww_last_error());
        tracer_free(run->trace);
        run->trace = NULL;
        if (run->census.visible_count == 0)
            text_add(&run->result->notes, "no CUDA context was found to wait for: if the function "
                                          "pops its own, it must synchronise first\n");
        return WW_OK;
    }
    WW_TRY(prepare(run));
    WW_TRY(call_and_wait(run));
    WW_TRY(cupti_watch_calls(false));
    if (run->census.hidden_count > 0) {
        ww_timing *first = &run->result->parts[WW_BENCHMARK_FIRST_CALL];
        text_printf(&run->result->notes,
                    "the first call took %s or more: its work in a context that it does not leave "
                    "current was not waited for. Later calls were, with CUPTI attached but idle\n",
                    units_time(ww_timing_median_ns(first)).text);
        timing_release(first);
    }
    return WW_OK;
}

static ww_status measure_wall(session *run)
{
    /* Sampling with nothing to wait for could queue minutes of work in a hidden context. */
    if (run->census.is_started && run->census.visible_count == 0)
        WW_TRY(find_hidden_contexts(run));
    WW_TRY(sample_wall(run));
    if (!run->census.is_started || run->has_tried_tracing)
        return WW_OK;
    WW_TRY(find_hidden_contexts(run));
    return run->census.hidden_count > 0 ? sample_wall(run) : WW_OK;
}

static ww_status keep_sample(ww_benchmark *result, ww_benchmark_part part, busy_time sample,
                             traced_totals *totals)
{
    size_t *fewest = &result->fewest_in_call[part];
    *fewest = totals->calls == 0 ? sample.count : smaller(*fewest, sample.count);
    result->most_in_call[part] = larger(result->most_in_call[part], sample.count);
    totals->parts[part].count += sample.count;
    totals->parts[part].busy_ns += sample.busy_ns;
    totals->parts[part].sum_ns += sample.sum_ns;
    return LIST_PUSH(&result->parts[part].samples_ns, sample.busy_ns);
}

static ww_status finish_traced_part(ww_benchmark *result, ww_benchmark_part part, const char *what,
                                    const traced_totals *totals)
{
    const busy_time *total = &totals->parts[part];
    if (total->sum_ns > notable_overlap * total->busy_ns)
        text_printf(&result->notes,
                    "%s overlap, and that time counts once: their own times add up to %s a call\n",
                    what, units_time(total->sum_ns / (double)totals->calls).text);
    if (result->fewest_in_call[part] != result->most_in_call[part])
        text_printf(&result->notes, "the calls differ in their %s, whose mean time is %s a call\n",
                    what, units_time(total->busy_ns / (double)totals->calls).text);
    return summarise_part(&result->parts[part], WW_CLOCK_CUPTI);
}

static bool wants_more_traces(const session *run, size_t calls, int64_t start_ns)
{
    const ww_benchmark_options *options = &run->options;
    double allowed_s = options->samples ? INFINITY : default_tracing_s;
    if (options->max_time_s > 0)
        allowed_s = options->max_time_s;
    return calls < (options->samples ? options->samples : MOST_TRACED_CALLS) &&
           (double)(ww_host_time_ns() - start_ns) / 1e9 < allowed_s;
}

static ww_status measure_gpu_work(session *run)
{
    ww_benchmark *result = run->result;
    if (tracer_record(run->trace) != WW_OK)
        return give_up_tracing(run, ww_last_error());
    traced_totals totals = {0};
    int64_t start_ns = ww_host_time_ns();
    do {
        WW_TRY(prepare(run));
        WW_TRY(call_and_wait(run));
        traced_work work;
        if (tracer_collect(run->trace, &work) != WW_OK)
            return give_up_tracing(run, ww_last_error());
        WW_TRY(keep_sample(result, WW_BENCHMARK_KERNELS, work.kernels, &totals));
        WW_TRY(keep_sample(result, WW_BENCHMARK_COPIES, work.copies, &totals));
        totals.has_many_devices |= work.has_many_devices;
    } while (wants_more_traces(run, ++totals.calls, start_ns));

    if (totals.parts[WW_BENCHMARK_KERNELS].count + totals.parts[WW_BENCHMARK_COPIES].count == 0)
        return give_up_tracing(run, "the function used no GPU");
    text_add(&result->notes, cupti_caveat());
    if (totals.has_many_devices)
        text_add(&result->notes, "several GPUs worked: a time is that in which any of them did\n");
    WW_TRY(finish_traced_part(result, WW_BENCHMARK_KERNELS, "kernels", &totals));
    return finish_traced_part(result, WW_BENCHMARK_COPIES, "copies", &totals);
}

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

static ww_status write_view(ww_benchmark *benchmark)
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

static ww_status measure_parts(session *run)
{
    WW_TRY(time_first_call(run));
    WW_TRY(measure_wall(run));
    text_add(&run->result->notes, ww_timing_warnings(&run->result->parts[WW_BENCHMARK_WALL]));
    if (!run->has_tried_tracing)
        give_up_tracing(run, "the function used no GPU");
    if (run->trace)
        WW_TRY(measure_gpu_work(run));
    return write_view(run->result);
}

ww_status ww_benchmark_run(ww_callback call, void *context, const ww_benchmark_options *options,
                           ww_benchmark **benchmark)
{
    REQUIRE(call);
    REQUIRE(benchmark);
    session run = {.call = call, .context = context};
    WW_TRY(options_struct_read(options, "ww_benchmark_options", &run.options, sizeof run.options));
    WW_TRY(sampling_check(run.options.samples, run.options.max_time_s));
    run.result = calloc(1, sizeof *run.result);
    if (!run.result)
        return FAIL_MEMORY();
    ww_status status = measure_parts(&run);
    tracer_free(run.trace);
    if (status == WW_OK)
        *benchmark = run.result;
    else
        ww_benchmark_free(run.result);
    return status;
}

void ww_benchmark_free(ww_benchmark *benchmark)
{
    if (!benchmark)
        return;
    for (size_t part = 0; part < BENCHMARK_PARTS; part++)
        timing_release(&benchmark->parts[part]);
    text_free(&benchmark->notes);
    text_free(&benchmark->view);
    free(benchmark);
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
