/* Warming up, and sampling until the median is known well enough. */
#include "measure/sampler.h"

#include "base/options_struct.h"
#include "base/units.h"

#include <math.h>

enum { WINDOW_SAMPLES = 3, FEWEST_SAMPLES = 3, FEWEST_WHEN_BRIEF = 6, FEWEST_FOR_INTERVAL = 10 };

static const double default_time_s = 1;
/* On a host, the samples of so brief a work are mostly flushing and noise, and more gain little. */
static const double brief_work_ns = 200000;
static const double brief_time_s = 0.05;
static const double warm_up_share = 0.2; /* of the time allowed */
static const double settled_change = 0.01;
static const double shortest_sampling_s = 0.02;
static const double noisy_half_width = 0.05;
static const double throttled_share = 0.9;

/* An interval is tight when its half-width is within either. */
typedef struct precision {
    double share;
    double resolution_ns;
} precision;

static const precision device_precision = {0.002, 32};
static const precision host_precision = {0.01, 500};

typedef struct sampling {
    stopwatch *watch;
    const sampling_plan *plan;
    const timed_work *works;
    size_t count;
    ww_timing *timings;
    double time_allowed_s;
    precision wanted;
    bool may_be_brief;
    bool is_brief;
} sampling;

static double seconds_since(int64_t start_ns)
{
    return (double)(ww_host_time_ns() - start_ns) / 1e9;
}

static size_t rounds_taken(const sampling *run)
{
    return run->timings[0].samples_ns.count;
}

/* Each round starts one further on, so that no work always follows the same other. */
static ww_status take_round(const sampling *run, double *total_ns)
{
    size_t first = rounds_taken(run);
    *total_ns = 0;
    for (size_t turn = 0; turn < run->count; turn++) {
        size_t index = (first + turn) % run->count;
        double elapsed_ns;
        WW_TRY(stopwatch_measure(run->watch, &run->works[index], &elapsed_ns));
        WW_TRY(LIST_PUSH(&run->timings[index].samples_ns, elapsed_ns));
        *total_ns += elapsed_ns;
    }
    return WW_OK;
}

/* Runs until a window of samples is no faster than the one before. */
static ww_status warm_up(sampling *run)
{
    int64_t start_ns = ww_host_time_ns();
    double previous_ns = INFINITY;
    double window[WINDOW_SAMPLES];
    for (size_t taken = 1;; taken++) {
        WW_TRY(take_round(run, &window[taken % WINDOW_SAMPLES]));
        if (run->may_be_brief && window[taken % WINDOW_SAMPLES] < brief_work_ns) {
            run->is_brief = true;
            run->time_allowed_s = brief_time_s;
        }
        if (seconds_since(start_ns) > warm_up_share * fmin(run->time_allowed_s, default_time_s))
            break;
        if (taken % WINDOW_SAMPLES != 0)
            continue;
        double median_ns = summarise_in_place(window, WINDOW_SAMPLES).median;
        if (median_ns >= previous_ns * (1 - settled_change))
            break;
        previous_ns = median_ns;
    }
    bool is_long = rounds_taken(run) == 1 && window[1] / 1e9 > warm_up_share * default_time_s;
    for (size_t i = 0; i < run->count && !(run->plan->has_run && is_long); i++)
        run->timings[i].samples_ns.count = 0;
    return WW_OK;
}

static bool is_within(const summary *time_ns, double share, double resolution_ns)
{
    return (time_ns->high - time_ns->low) / 2 <= fmax(share * time_ns->median, resolution_ns);
}

static ww_status summarise_all(const sampling *run, bool *are_tight)
{
    *are_tight = true;
    for (size_t i = 0; i < run->count; i++) {
        ww_timing *timing = &run->timings[i];
        summary *time_ns = &timing->facts.time_ns;
        WW_TRY(summarise(timing->samples_ns.items, timing->samples_ns.count, time_ns));
        *are_tight &= is_within(time_ns, run->wanted.share, run->wanted.resolution_ns);
    }
    return WW_OK;
}

static ww_status take_samples(const sampling *run)
{
    const sampling_plan *plan = run->plan;
    size_t fewest = plan->max_time_s > 0 ? 1 : larger(plan->fewest_samples, FEWEST_SAMPLES);
    fewest = larger(fewest, run->is_brief ? FEWEST_WHEN_BRIEF : 0);
    size_t most = plan->samples ? plan->samples : MOST_SAMPLES;
    size_t next_look = FEWEST_FOR_INTERVAL;
    int64_t start_ns = ww_host_time_ns();
    bool are_tight = false;
    while (!are_tight && rounds_taken(run) < most &&
           (rounds_taken(run) < fewest || seconds_since(start_ns) < run->time_allowed_s)) {
        double total_ns;
        WW_TRY(take_round(run, &total_ns));
        if (!plan->samples && rounds_taken(run) >= next_look &&
            seconds_since(start_ns) >= shortest_sampling_s) {
            WW_TRY(summarise_all(run, &are_tight));
            next_look = rounds_taken(run) + rounds_taken(run) / 4;
        }
    }
    return summarise_all(run, &are_tight);
}

static void write_warnings(const sampling *run, double before_megahertz, timing_facts *facts)
{
    text warnings = {0};
    stopwatch_add_warnings(run->watch, &warnings);
    double rated_megahertz = stopwatch_device(run->watch)->info.clock_khz / 1000.0;
    double expected_megahertz = fmax(before_megahertz, rated_megahertz);
    if (facts->megahertz < throttled_share * expected_megahertz)
        text_printf(&warnings,
                    "the GPU's clock was %.0f MHz, below its %.0f: it may be throttled\n",
                    facts->megahertz, expected_megahertz);
    if (!isnan(facts->time_ns.low) &&
        !is_within(&facts->time_ns, noisy_half_width, run->wanted.resolution_ns))
        text_add(&warnings, "the times vary widely: other work may be using the device\n");
    FORMAT(facts->warnings, "%s", text_string(&warnings));
    text_free(&warnings);
}

ww_status sampler_run(stopwatch *watch, const sampling_plan *plan, const timed_work *works,
                      size_t count, ww_timing *timings)
{
    ww_clock clock = stopwatch_clock(watch);
    sampling run = {watch,
                    plan,
                    works,
                    count,
                    timings,
                    plan->max_time_s,
                    clock == WW_CLOCK_HOST ? host_precision : device_precision,
                    .may_be_brief = stopwatch_device(watch)->info.is_host && count == 1 &&
                                    plan->max_time_s == 0 && plan->samples == 0};
    if (plan->max_time_s == 0)
        run.time_allowed_s = plan->samples ? INFINITY : default_time_s;

    double before_megahertz;
    double after_megahertz;
    WW_TRY(stopwatch_prepare(watch, plan->cache));
    WW_TRY(warm_up(&run));
    WW_TRY(stopwatch_read_megahertz(watch, &before_megahertz));
    WW_TRY(take_samples(&run));
    WW_TRY(stopwatch_read_megahertz(watch, &after_megahertz));
    for (size_t i = 0; i < count; i++) {
        timing_facts *facts = &timings[i].facts;
        facts->clock = clock;
        facts->cache = plan->cache;
        facts->megahertz = after_megahertz;
        write_warnings(&run, before_megahertz, facts);
    }
    return WW_OK;
}

void timing_release(ww_timing *timing)
{
    free(timing->samples_ns.items);
    *timing = (ww_timing){0};
}

ww_status sampling_check(size_t samples, double max_time_s)
{
    if (samples > MOST_SAMPLES || !(max_time_s >= 0))
        return FAIL(WW_ERROR_ARGUMENT, "the sampler takes at most %d samples, and no negative time",
                    MOST_SAMPLES);
    return WW_OK;
}

static ww_status check_options(const ww_device *device, const ww_sampler_options *options)
{
    if ((unsigned)options->clock > WW_CLOCK_HOST || (unsigned)options->cache > WW_CACHE_WARM)
        return FAIL(WW_ERROR_ARGUMENT, "the sampler's clock or cache is not one of its values");
    WW_TRY(sampling_check(options->samples, options->max_time_s));
    return stream_check(options->stream, device);
}

ww_status ww_sample(ww_device *device, ww_callback launch, void *context,
                    const ww_sampler_options *options, ww_timing **timing)
{
    REQUIRE(device);
    REQUIRE(launch);
    REQUIRE(timing);
    ww_sampler_options known;
    WW_TRY(options_struct_read(options, "ww_sampler_options", &known, sizeof known));
    WW_TRY(check_options(device, &known));
    stopwatch *watch;
    WW_TRY(stopwatch_create(device, known.clock, known.stream, &watch));

    sampling_plan plan = {known.clock, known.cache, known.samples, known.max_time_s, false, 0};
    timed_work work = {launch, known.reset, context, 0};
    ww_timing *taken = calloc(1, sizeof *taken);
    ww_status status = taken ? sampler_run(watch, &plan, &work, 1, taken) : FAIL_MEMORY();
    stopwatch_free(watch);
    if (status == WW_OK)
        *timing = taken;
    else
        ww_timing_free(taken);
    return status;
}

void ww_timing_free(ww_timing *timing)
{
    if (timing)
        timing_release(timing);
    free(timing);
}

double ww_timing_median_ns(const ww_timing *timing)
{
    return timing->facts.time_ns.median;
}

double ww_timing_low_ns(const ww_timing *timing)
{
    return timing->facts.time_ns.low;
}

double ww_timing_high_ns(const ww_timing *timing)
{
    return timing->facts.time_ns.high;
}

size_t ww_timing_count(const ww_timing *timing)
{
    return timing->samples_ns.count;
}

const double *ww_timing_samples_ns(const ww_timing *timing)
{
    return timing->samples_ns.items;
}

ww_clock ww_timing_clock(const ww_timing *timing)
{
    return timing->facts.clock;
}

const char *ww_timing_warnings(const ww_timing *timing)
{
    return timing->facts.warnings;
}
