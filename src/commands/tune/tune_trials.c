/* Trying configurations: each is built, checked and timed, or its failure is recorded. */
#include "base/process.h"
#include "base/thread_pool.h"
#include "commands/tune/tune.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* A first glance cuts the clear losers, and those near the best get a closer look. */
static const sampling_plan glance = {.samples = 2, .max_time_s = 0.005};
static const sampling_plan closer_look = {.samples = 9, .max_time_s = 0.1};
static const double clear_loss = 1.3;

typedef struct building {
    const tuning *state;
    const size_t *configurations;
    variant *built;
} building;

static bool build_task(void *shared, size_t task, size_t thread)
{
    (void)thread;
    const building *work = shared;
    const tuning *state = work->state;
    settings extra = {0};
    variant *built = &work->built[task];
    if (variant_settle(built, space_add_settings(&state->choices, work->configurations[task],
                                                 &extra)) == WW_OK)
        variant_build(built, &state->given, text_span(&state->given.original), &extra,
                      &state->context->device.device);
    settings_free(&extra);
    return true;
}

void tuning_build(const tuning *state, const size_t *configurations, size_t count, variant *built)
{
    parallel_for(count, build_task, &(building){state, configurations, built});
}

json_t *tuning_describe_config(const tuning *state, size_t configuration)
{
    json_t *config = json_object();
    for (size_t i = 0; i < state->choices.axis_count; i++)
        result_set(config, state->choices.axes[i].name,
                   describe_value(space_value(&state->choices, configuration, i)));
    return config;
}

ww_status tuning_record(tuning *state, size_t configuration, json_t *described)
{
    bool works = string_equal(result_string_at(described, "status"), "ok");
    double time_ns = works ? result_figure_at(described, "median_ns") : NAN;
    json_array_append_new(state->trials, described);
    WW_TRY(LIST_PUSH(&state->configurations, configuration));
    return tune_search_record(&state->search, configuration, time_ns);
}

static double calendar_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void tuning_set_time(json_t *described, const ww_timing *timing)
{
    static const char *const keys[] = {"median_ns",  "low_ns", "high_ns",
                                       "samples_ns", "clock",  "cache"};
    json_t *time = describe_timing(timing);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_set(described, keys[i], json_object_get(time, keys[i]));
    json_decref(time);
}

static ww_status sample(const tuning *state, variant *tried, sampling_plan plan, ww_timing *timing)
{
    trial *timed = &tried->built->run;
    plan.clock = state->plan.clock;
    plan.cache = state->plan.cache;
    timing_release(timing);
    return variant_settle(tried, trial_sample(&timed, 1, &plan, timing));
}

static const char *status_name(ww_status status)
{
    switch (status) {
    case WW_OK:
        return "ok";
    case WW_ERROR_COMPILE:
    case WW_ERROR_UNSUPPORTED:
        return "compile";
    case WW_ERROR_FAULT:
        return "fault";
    case WW_ERROR_TIMEOUT:
        return "timeout";
    default:
        return "launch";
    }
}

/* The message says how. */
static bool shape_fails_on_varied_data(const tuning *state, const job_build *tried)
{
    const job_build *base = state->baseline.built;
    const launch_shape *shape = &tried->work.layout.launches[0].shape;
    const launch_shape *given = &base->work.layout.launches[0].shape;
    bool is_reshaped = memcmp(shape->block, given->block, sizeof given->block) != 0 ||
                       memcmp(shape->grid, given->grid, sizeof given->grid) != 0;
    return state->varied.baseline && is_reshaped && tried->work.inputs == base->work.inputs &&
           !variation_holds_for(&state->varied, tried, &state->check->rules);
}

static ww_status check_and_time(tuning *state, variant *tried, json_t *described, ww_timing *timing)
{
    if (variant_run(tried, &state->baseline.kernel, &state->context->device) != WW_OK)
        return WW_OK;
    json_t *check;
    WW_TRY(legacy_verification_judge(state->check, &tried->kernel, tried->built, NULL, &check));
    if (string_equal(result_string_at(check, "verdict"), "match") &&
        shape_fails_on_varied_data(state, tried->built)) {
        result_set(check, "verdict", json_string("mismatch"));
        result_set(check, "reason", result_string(ww_last_error()));
    }
    json_object_set(described, "verdict", result_at(check, "verdict"));
    bool is_out = string_equal(result_string_at(check, "verdict"), "mismatch") ||
                  result_at(check, "is_empty");
    if (is_out) {
        json_object_set(described, "status", result_at(check, "verdict"));
        json_object_set(described, "message", result_at(check, "reason"));
    }
    json_decref(check);
    double best_ns =
        state->search.ranking.count ? state->search.ranking.items[0].time_ns : INFINITY;
    if (!is_out && sample(state, tried, glance, timing) == WW_OK &&
        fmin(timing->facts.time_ns.low, timing->facts.time_ns.median) < clear_loss * best_ns)
        sample(state, tried, closer_look, timing);
    return WW_OK;
}

static ww_status try_one(tuning *state, size_t configuration, variant *tried)
{
    char activity[64];
    FORMAT(activity, "trying %zu of %zu", json_array_size(state->trials) + 1,
           state->search.own_count);
    context_progress(state->context, activity);
    json_t *described = json_pack("{s:o, s:s, s:n, s:n, s:f}", "config",
                                  tuning_describe_config(state, configuration), "status", "ok",
                                  "verdict", "message", "compile_ns", tried->kernel.compile_ns);
    ww_timing timing = {0};
    int lock = device_lock(&state->context->device.device);
    result_set(described, "started_s", json_real(calendar_seconds()));
    ww_status status = check_and_time(state, tried, described, &timing);
    result_set(described, "ended_s", json_real(calendar_seconds()));
    device_unlock(lock);

    if (tried->status != WW_OK) {
        timing_release(&timing);
        result_set(described, "status", json_string(status_name(tried->status)));
        result_set(described, "message", result_string(text_string(&tried->error)));
    }
    tuning_set_time(described, &timing);
    timing_release(&timing);
    /* A lost device, a full disk or a stop is no property of the configuration, and must not be
     * stored as one. */
    if (status == WW_OK)
        status = process_check_not_stopped();
    if (status == WW_OK && (tried->status == WW_ERROR_DEVICE || tried->status == WW_ERROR_FILE))
        status = FAIL(tried->status, "%s", text_string(&tried->error));
    if (status == WW_OK)
        status = tune_store_put(&state->store, described);
    if (status == WW_OK)
        return tuning_record(state, configuration, described);
    json_decref(described);
    return status;
}

ww_status tuning_try(tuning *state, const size_t *configurations, size_t count)
{
    variant *built = calloc(count, sizeof *built);
    if (!built)
        return FAIL_MEMORY();
    context_progress(state->context, "compiling");
    tuning_build(state, configurations, count, built);
    ww_status status = WW_OK;
    for (size_t i = 0; i < count; i++) {
        if (status == WW_OK)
            status = try_one(state, configurations[i], &built[i]);
        variant_free(&built[i]);
    }
    free(built);
    return status;
}
