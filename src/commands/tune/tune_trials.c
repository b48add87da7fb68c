/* Trying configurations: each is built, verified and timed, or its failure is recorded. */
#include "commands/tune/tune_trials.h"

#include "base/process.h"
#include "base/thread_pool.h"
#include "commands/parts.h"
#include "commands/tune/sharding.h"
#include "job/import/recording.h"

#include <math.h>
#include <time.h>

enum { LARGEST_BATCH = 64 };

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
    command_request extra = {0};
    variant *built = &work->built[task];
    if (status_keep(&built->outcome, space_add_settings(&state->choices, work->configurations[task],
                                                        &extra)) == WW_OK)
        variant_build(built, &state->given, text_span(&state->given.original), &extra,
                      &state->context->device.device);
    request_free(&extra);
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

/* Takes the record. */
static ww_status add_record(tuning *state, size_t configuration, tune_record *record)
{
    record->configuration = configuration;
    WW_TRY(tune_records_add(&state->records, record));
    return tune_search_record(&state->search, configuration,
                              record->status == TRIAL_OK ? record->median_ns : NAN);
}

ww_status tuning_resume(tuning *state)
{
    for (size_t i = 0; i < state->search.own_count; i++) {
        json_t *config = tuning_describe_config(state, state->search.shuffled[i]);
        tune_record record;
        bool is_stored = tune_store_get(&state->store, config, &record);
        json_decref(config);
        if (is_stored)
            WW_TRY(add_record(state, state->search.shuffled[i], &record));
    }
    return WW_OK;
}

static double calendar_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static ww_status sample(const tuning *state, variant *tried, sampling_plan plan, ww_timing *timing)
{
    trial *timed = &tried->built->run;
    plan.clock = state->plan.clock;
    plan.cache = state->plan.cache;
    timing_release(timing);
    return status_keep(&tried->outcome, trial_sample(&timed, 1, &plan, timing));
}

static trial_status status_of_failure(ww_status failure)
{
    if (failure == WW_ERROR_COMPILE || failure == WW_ERROR_UNSUPPORTED)
        return TRIAL_COMPILE;
    if (failure == WW_ERROR_FAULT)
        return TRIAL_FAULT;
    return failure == WW_ERROR_TIMEOUT ? TRIAL_TIMEOUT : TRIAL_LAUNCH;
}

/* The message says how. */
static bool shape_fails_on_varied_data(const tuning *state, const job_build *tried)
{
    const job_build *base = state->baseline.built;
    const launch_shape *shape = &tried->work.layout.launches[0].shape;
    const launch_shape *given = &base->work.layout.launches[0].shape;
    bool is_reshaped = memcmp(shape->block, given->block, sizeof given->block) != 0 ||
                       memcmp(shape->grid, given->grid, sizeof given->grid) != 0;
    return state->varied.build && is_reshaped && tried->work.inputs == base->work.inputs &&
           !variation_holds_for(&state->varied, tried, &state->verifier->rules);
}

static ww_status verify(tuning *state, variant *tried, tune_record *record)
{
    verification_outcome outcome = {0};
    const capture *launch = tried->kernel.captured;
    ww_status status = WW_OK;
    if (capture_is_from_main(launch) && !state->verifier->rules.is_skipped &&
        !captures_have_same_inputs(state->baseline.kernel.captured, launch))
        outcome_set(&outcome, VERDICT_EMPTY,
                    "main() gives it other inputs than the baseline's, so it is another problem");
    else
        status = verification_judge(state->verifier, &tried->kernel, tried->built, NULL, &outcome);
    if (status == WW_OK && outcome.verdict == VERDICT_MATCH &&
        shape_fails_on_varied_data(state, tried->built))
        outcome_set(&outcome, VERDICT_MISMATCH, ww_last_error());
    result_set(record->shown, "verdict", json_string(verdict_name(outcome.verdict)));
    if (outcome.verdict == VERDICT_MISMATCH || outcome.verdict == VERDICT_EMPTY) {
        record->status = outcome.verdict == VERDICT_EMPTY ? TRIAL_UNCHECKED : TRIAL_MISMATCH;
        text_add(&record->message, text_string(&outcome.reason));
    }
    outcome_free(&outcome);
    return status;
}

/* A failure of the variant's own is kept in it. */
static ww_status verify_and_time(tuning *state, variant *tried, tune_record *record,
                                 ww_timing *timing)
{
    if (variant_run(tried, &state->baseline.kernel, &state->context->device) != WW_OK)
        return WW_OK;
    WW_TRY(verify(state, tried, record));
    double best_ns =
        state->search.ranking.count ? state->search.ranking.items[0].time_ns : INFINITY;
    if (record->status == TRIAL_OK && sample(state, tried, glance, timing) == WW_OK &&
        fmin(timing->facts.time_ns.low, timing->facts.time_ns.median) < clear_loss * best_ns)
        sample(state, tried, closer_look, timing);
    return WW_OK;
}

static ww_status try_one(tuning *state, size_t configuration, variant *tried)
{
    char activity[64];
    FORMAT(activity, "trying %zu of %zu", state->records.count + 1, state->search.own_count);
    context_progress(state->context, activity);
    ww_timing timing = {0};
    int lock = device_lock(&state->context->device.device);
    tune_record record = {.started_s = calendar_seconds()};
    record.shown =
        json_pack("{s:o, s:n, s:n, s:n, s:f, s:f}", "config",
                  tuning_describe_config(state, configuration), "status", "verdict", "message",
                  "compile_ns", tried->kernel.compile_ns, "started_s", record.started_s);
    ww_status status = verify_and_time(state, tried, &record, &timing);
    result_set(record.shown, "ended_s", json_real(calendar_seconds()));
    device_unlock(lock);

    ww_status failure = tried->outcome.status;
    if (failure != WW_OK) {
        timing_release(&timing);
        record.status = status_of_failure(failure);
        text_add(&record.message, status_message(&tried->outcome));
    }
    tune_record_set_time(&record, &timing);
    timing_release(&timing);
    /* A lost device, a full disk or a stop is no property of the configuration, and must not be
     * stored as one. */
    if (status == WW_OK)
        status = process_check_not_stopped();
    if (status == WW_OK && (failure == WW_ERROR_DEVICE || failure == WW_ERROR_FILE))
        status = status_raise(&tried->outcome);
    if (status == WW_OK)
        status = tune_store_put(&state->store, &record);
    if (status == WW_OK)
        return add_record(state, configuration, &record);
    tune_record_free(&record);
    return status;
}

static ww_status try_batch(tuning *state, const size_t *configurations, size_t count)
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

/* Goes through everything while the rest seems to fit the budget, and else stays near the best. */
ww_status tuning_search(tuning *state, double budget_s)
{
    int64_t start_ns = ww_host_time_ns();
    size_t batch_size = smaller(LARGEST_BATCH, 2 * host_thread_count());
    for (size_t tried = 0; state->search.open_count > 0;) {
        double spent_s = (double)(ww_host_time_ns() - start_ns) / 1e9;
        double affordable =
            tried ? (budget_s - spent_s) / spent_s * (double)tried : (double)host_thread_count();
        if (affordable < 1)
            break;
        size_t batch[LARGEST_BATCH];
        bool is_local = affordable < (double)state->search.open_count;
        size_t count = tune_search_next(&state->search, is_local,
                                        (size_t)fmin(affordable, (double)batch_size), batch);
        WW_TRY(try_batch(state, batch, count));
        tried += count;
    }
    return WW_OK;
}
