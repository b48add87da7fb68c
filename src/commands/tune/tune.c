/* `tune`: search a space of configurations for the fastest that is right. */
#include "commands/tune/tune.h"

#include "base/thread_pool.h"
#include "commands/steps.h"
#include "job/bind/overrides.h"

#include <math.h>
#include <string.h>

enum { LARGEST_BATCH = 64, MOST_BASELINE_TRIES = 16 };

static const double default_budget_s = 60;

/* Unless --timeout says otherwise, a launch this much slower than the baseline's is endless. */
static const double hopeless_slowdown = 1000;
static const double shortest_timeout_s = 5;

/* With no --try: block sizes at the same number of threads. */
static ww_status try_block_sizes(tuning *state)
{
    settings *words = &state->given.words;
    settings *typed = &state->given.typed;
    WW_TRY(loaded_job_build(&state->given, &state->context->device.device));
    const launch_shape *shape = &state->given.work.layout.launches[0].shape;
    bool is_tiled =
        shape_block_threads(shape) > shape->block[0] || shape_blocks(shape) > shape->grid[0];
    const char *grid = settings_value(&state->given.words, OPTION_GRID);
    static const char *const flat[] = {"--try", "block=32..1024", NULL};
    static const char *const tiled[] = {
        "--try",   "block.x=8..128",           "--try", "block.y=1..32",
        "--where", "block>=32 && block<=1024", NULL};
    WW_TRY(settings_parse(words, is_tiled ? tiled : flat, FOR_TUNE));
    if (!grid || span_has_word(string_span(grid), "block"))
        return WW_OK;
    WW_TRY(settings_add_format(typed, OPTION_COUNT, "%zu", state->given.bound->count));
    unsigned long long width = (unsigned long long)shape->grid[0] * shape->block[0];
    if (!is_tiled)
        return settings_add_format(typed, OPTION_GRID, "%llu/block", width);
    return settings_add_format(typed, OPTION_GRID, "%llu/block.x,%llu/block.y,%u", width,
                               (unsigned long long)shape->grid[1] * shape->block[1],
                               shape->grid[2]);
}

static ww_status run_locked(tuning *state)
{
    worker *runner = &state->context->device;
    if (state->baseline.status == WW_OK)
        WW_TRY(loaded_job_read_timing(&state->baseline.kernel, runner, &state->plan));
    int lock = device_lock(&runner->device);
    ww_status status = variant_run(&state->baseline, NULL, runner);
    device_unlock(lock);
    return status;
}

/* Options such as `--block TILE` need the value that the file gives a tried name. */
static ww_status run_as_given(tuning *state)
{
    settings own_values = {0};
    ww_status status = WW_OK;
    for (size_t i = 0; status == WW_OK && i < state->choices.axis_count; i++) {
        const char *name = state->choices.axes[i].name;
        text value = {0};
        overrides_find_own_value(text_span(&state->given.original), name, &value);
        if (value.size > 0 && !settings_find_named(&state->given.words, OPTION_DEFINE, name) &&
            !settings_find_named(&state->given.words, OPTION_SET, name))
            status = settings_add_format(&own_values, OPTION_SET, "%s=%s", name, value.data);
        text_free(&value);
    }
    variant_build(&state->baseline, &state->given, text_span(&state->given.original), &own_values,
                  &state->context->device.device);
    settings_free(&own_values);
    return status == WW_OK ? run_locked(state) : status;
}

static void note_missing_baseline(tuning *state, const char *obstacle)
{
    if (!settings_find(&state->given.words, OPTION_REFERENCE) &&
        !settings_find(&state->given.words, OPTION_EXPECT) &&
        !loaded_job_repeats_capture(&state->baseline.kernel))
        result_note(state->context->result,
                    "the job as given cannot run (%s), so the configurations are compared only "
                    "with each other",
                    obstacle);
}

/* A file often does not compile without the names that are tried. */
static ww_status find_baseline(tuning *state)
{
    variant *baseline = &state->baseline;
    if (run_as_given(state) == WW_OK) {
        result_set(state->context->result, "baseline", json_object());
        return WW_OK;
    }
    char obstacle[PATH_MAX];
    FORMAT(obstacle, "%.*s", (int)strcspn(ww_last_error(), "\n"), ww_last_error());
    size_t tries = 0;
    ww_status status = WW_OK;
    for (size_t each = 0; each < state->choices.size && tries < MOST_BASELINE_TRIES; each++) {
        if (!state->choices.is_allowed[each])
            continue;
        tries++;
        variant_free(baseline);
        tuning_build(state, &each, 1, baseline);
        status = run_locked(state);
        if (status == WW_OK) {
            result_set(state->context->result, "baseline", tuning_describe_config(state, each));
            note_missing_baseline(state, obstacle);
            return WW_OK;
        }
    }
    return FAIL(status, "neither the job as given nor its first configurations can run: %s",
                ww_last_error());
}

/* A name that nothing uses is the user's mistake, not a failed configuration. */
static ww_status check_names_are_used(const tuning *state)
{
    settings extra = {0};
    loaded_job *first = calloc(1, sizeof *first);
    ww_status status = first ? space_add_settings(&state->choices, 0, &extra) : FAIL_MEMORY();
    if (status == WW_OK) {
        status = loaded_job_derive(&state->given, text_span(&state->given.original), &extra, first);
        loaded_job_free(first);
    }
    free(first);
    settings_free(&extra);
    return status;
}

static void describe_search(tuning *state)
{
    json_t *result = state->context->result;
    step_describe(state->context, &state->baseline.kernel);
    json_t *names = json_object();
    for (size_t i = 0; i < state->choices.axis_count; i++) {
        const axis *along = &state->choices.axes[i];
        json_t *values = json_array();
        for (size_t j = 0; j < along->values.count; j++)
            json_array_append_new(values, describe_value(along->values.items[j]));
        result_set(names, along->name, values);
    }
    result_set(result, "space", names);
    result_set(result, "configurations", json_integer((json_int_t)state->choices.allowed_count));
    const expectations *rules = &state->check->rules;
    const char *against = rules->reference          ? "reference"
                          : rules->has_expectations ? "expect"
                                                    : "baseline";
    result_set(result, "against", result_string(rules->is_skipped ? NULL : against));
    result_set(result, "command", describe_run_command(&state->given.typed, &(settings){0}));
}

/* What decides a trial's outcome, save its configuration: source, headers, job and device model. */
static ww_status open_store(tuning *state, const char *directory)
{
    const loaded_job *base = &state->baseline.kernel;
    cache_key key = base->images[0]->headers_key;
    cache_key_add(&key, state->given.original.data, state->given.original.size);
    cache_key_add_string(&key, state->context->device.device.name);
    cache_key_add_string(&key, result_string_at(state->context->result, "job.inputs_hash"));
    for (size_t i = 0; i < base->words.count; i++) {
        const setting *each = &base->words.items[i];
        if (setting_is_of_job(each) && each->which != OPTION_OPERAND &&
            each->which != OPTION_DEVICE) {
            /* By its spelling, since a new option changes the others' numbers. */
            bool is_option = each->which < OPTION_ARGUMENT;
            cache_key_add_string(&key, is_option ? option_table[each->which].spelling : "");
            cache_key_add_string(&key, each->value);
        }
    }
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        array_view expected = state->check->rules.outputs[i].expected;
        cache_key_add(&key, expected.data,
                      expected.count * element_info(expected.type)->size_bytes);
    }
    return tune_store_open(directory, &key, state->context->result, &state->choices, &state->store);
}

static ww_status resume(tuning *state)
{
    for (size_t i = 0; i < state->search.own_count; i++) {
        size_t configuration = state->search.shuffled[i];
        json_t *config = tuning_describe_config(state, configuration);
        json_t *stored = tune_store_get(&state->store, config);
        json_decref(config);
        if (stored)
            WW_TRY(tuning_record(state, configuration, stored));
    }
    return WW_OK;
}

/* Goes through everything while the rest seems to fit the budget, and else stays near the best. */
static ww_status search(tuning *state, double budget_s)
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
        WW_TRY(tuning_try(state, batch, count));
        tried += count;
    }
    return WW_OK;
}

static ww_status vary_capture(tuning *state)
{
    if (!state->given.captured || state->check->rules.is_skipped)
        return WW_OK;
    int lock = device_lock(&state->context->device.device);
    ww_status status = variation_run(&state->baseline, &state->context->findings, &state->varied);
    device_unlock(lock);
    return status;
}

static ww_status prepare(tuning *state, const settings *typed)
{
    command_context *context = state->context;
    WW_TRY(step_load(typed, &state->given));
    WW_TRY(shard_read(typed, &state->own));
    WW_TRY(shard_choose_device(&state->given.words));
    WW_TRY(context_choose_device(context, &state->given.words));
    context_progress(context, "compiling");
    if (!settings_find(&state->given.words, OPTION_TRY))
        WW_TRY(try_block_sizes(state));
    WW_TRY(space_read(&state->given.words, OPTION_TRY, &state->choices));
    WW_TRY(check_names_are_used(state));
    WW_TRY(find_baseline(state));
    if (!settings_find(&state->given.words, OPTION_TIMEOUT))
        trial_shorten_timeout(&state->baseline.built->run, hopeless_slowdown, shortest_timeout_s);
    WW_TRY(verification_create(context, &state->baseline.kernel, state->baseline.built,
                               &state->check));
    state->check->probes_oracle_only = true;
    verification_prepare(state->check);
    WW_TRY(vary_capture(state));
    describe_search(state);
    return tune_search_create(&state->choices, state->baseline.kernel.bound->seed, state->own.index,
                              state->own.count, &state->search);
}

static ww_status merge(const char *directory, const settings *typed, json_t *result)
{
    for (size_t i = 0; i < typed->count; i++) {
        const setting *each = &typed->items[i];
        if (each->which == OPTION_TRY || each->which == OPTION_WHERE ||
            each->which == OPTION_ARGUMENT)
            return setting_blame(
                each, FAIL(WW_ERROR_ARGUMENT, "with no file, tune only merges the stored trials"));
    }
    return tune_store_merge(directory, result);
}

static ww_status tune(tuning *state, const settings *typed)
{
    json_t *result = state->context->result;
    const char *directory = settings_value(typed, OPTION_RESULTS);
    if (directory && !settings_find(typed, OPTION_OPERAND))
        return merge(directory, typed, result);

    WW_TRY(prepare(state, typed));
    double budget_s = default_budget_s;
    WW_TRY(binding_real_option(state->baseline.kernel.bound, OPTION_BUDGET, &budget_s));
    if (directory)
        WW_TRY(open_store(state, directory));
    state->trials = json_array();
    result_set(result, "trials", state->trials);
    result_set(result, "shard",
               json_pack("{s:I, s:I, s:I}", "index", (json_int_t)state->own.index, "count",
                         (json_int_t)state->own.count, "configurations",
                         (json_int_t)state->search.own_count));
    if (state->own.count > 1)
        result_note(result,
                    "this is one share of the search, so it names no best; `warpwatch tune "
                    "--results %s` does, once all shares have run with that option",
                    directory ? directory : "DIR");
    WW_TRY(resume(state));
    result_set(result, "resumed", json_integer((json_int_t)json_array_size(state->trials)));
    WW_TRY(search(state, budget_s));
    return tuning_hold_finals(state);
}

static ww_status tune_once(command_context *context, const command_request *typed)
{
    tuning *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->context = context;
    ww_status status = tune(state, typed);
    if (status == WW_OK)
        tune_summarise(state->context->result);
    free(state->configurations.items);
    tune_search_free(&state->search);
    variation_free(&state->varied);
    verification_free(state->check);
    variant_free(&state->baseline);
    space_free(&state->choices);
    loaded_job_free(&state->given);
    free(state);
    return status;
}

const workflow tune_workflow = {"tune", tune_once};
