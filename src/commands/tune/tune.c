/* `tune`: search a space of configurations for the fastest that is right. */
#include "commands/commands.h"
#include "commands/parts.h"
#include "commands/steps.h"
#include "commands/tune/sharding.h"
#include "commands/tune/tune_finals.h"
#include "job/bind/overrides.h"
#include "load/compile_and_bind.h"
#include "load/job_description.h"

#include <inttypes.h>

enum { MOST_BASELINE_TRIES = 16 };

static const double default_budget_s = 60;

/* Unless --timeout says otherwise, a launch this much slower than the baseline's is endless. */
static const double hopeless_slowdown = 1000;
static const double shortest_timeout_s = 5;

/* With no --try: block sizes at the same number of threads. */
static ww_status try_block_sizes(loaded_job *given, const device_info *device)
{
    WW_TRY(loaded_job_build(given, device));
    const launch_shape *shape = &given->work.layout.launches[0].shape;
    bool is_tiled =
        shape_block_threads(shape) > shape->block[0] || shape_blocks(shape) > shape->grid[0];
    if (is_tiled) {
        WW_TRY(request_add(&given->options, OPTION_TRY, "block.x=8..128"));
        WW_TRY(request_add(&given->options, OPTION_TRY, "block.y=1..32"));
        WW_TRY(request_add(&given->options, OPTION_WHERE, "block>=32 && block<=1024"));
    } else {
        WW_TRY(request_add(&given->options, OPTION_TRY, "block=32..1024"));
    }
    const setting *grid = given->options.launch.grid;
    if (!grid || span_has_word(string_span(grid->value), "block"))
        return WW_OK;
    WW_TRY(request_add_number(&given->typed, OPTION_COUNT, given->bound->count));
    unsigned long long width = (unsigned long long)shape->grid[0] * shape->block[0];
    if (!is_tiled)
        return request_add_format(&given->typed, OPTION_GRID, "%llu/block", width);
    return request_add_format(&given->typed, OPTION_GRID, "%llu/block.x,%llu/block.y,%u", width,
                              (unsigned long long)shape->grid[1] * shape->block[1], shape->grid[2]);
}

static ww_status read_space(tuning *state)
{
    loaded_job *given = &state->given;
    if (!given->options.tried)
        WW_TRY(try_block_sizes(given, &state->context->device.device));
    WW_TRY(space_read(&given->options, given->options.tried, &state->choices));

    /* A name that nothing uses is the user's mistake, not a failed configuration. */
    command_request extra = {0};
    ww_status status = space_add_settings(&state->choices, 0, &extra);
    if (status == WW_OK)
        status =
            loaded_job_derive(given, text_span(&given->original), &extra, &state->baseline.kernel);
    variant_free(&state->baseline);
    request_free(&extra);
    return status;
}

static ww_status run_locked(tuning *state)
{
    worker *runner = &state->context->device;
    if (state->baseline.outcome.status == WW_OK)
        WW_TRY(loaded_job_read_timing(&state->baseline.kernel, runner, &state->plan));
    int lock = device_lock(&runner->device);
    ww_status status = variant_run(&state->baseline, NULL, runner);
    device_unlock(lock);
    return status;
}

/* Options such as `--block TILE` need the value that the file gives a tried name. */
static ww_status run_as_given(tuning *state)
{
    command_request own_values = {0};
    ww_status status = WW_OK;
    for (size_t i = 0; status == WW_OK && i < state->choices.axis_count; i++) {
        const char *name = state->choices.axes[i].name;
        text value = {0};
        overrides_find_own_value(text_span(&state->given.original), name, &value);
        if (value.size > 0 && !setting_named(state->given.options.defines, name) &&
            !setting_named(state->given.options.sets, name))
            status = request_add_format(&own_values, OPTION_SET, "%s=%s", name, value.data);
        text_free(&value);
    }
    variant_build(&state->baseline, &state->given, text_span(&state->given.original), &own_values,
                  &state->context->device.device);
    request_free(&own_values);
    return status == WW_OK ? run_locked(state) : status;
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
    FORMAT(obstacle, "%.*s", FIRST_LINE(ww_last_error()));
    size_t tries = 0;
    ww_status status = WW_OK;
    for (size_t each = 0; each < state->choices.size && tries < MOST_BASELINE_TRIES; each++) {
        if (!state->choices.is_allowed[each])
            continue;
        tries++;
        variant_free(baseline);
        tuning_build(state, &each, 1, baseline);
        status = run_locked(state);
        if (status != WW_OK)
            continue;
        result_set(state->context->result, "baseline", tuning_describe_config(state, each));
        state->records.has_arbitrary_baseline = true;
        if (!state->given.options.reference && !state->given.options.expected &&
            !loaded_job_repeats_capture(&baseline->kernel))
            findings_note(&state->context->findings,
                          "the job as given cannot run (%s), so the configurations are compared "
                          "only with each other",
                          obstacle);
        return WW_OK;
    }
    return FAIL(status, "neither the job as given nor its first configurations can run: %s",
                ww_last_error());
}

static ww_status prepare_verifier(tuning *state)
{
    command_context *context = state->context;
    if (!state->given.options.timeout)
        trial_shorten_timeout(&state->baseline.built->run, hopeless_slowdown, shortest_timeout_s);
    WW_TRY(verification_create(context, &state->baseline.kernel, state->baseline.built,
                               &state->verifier));
    state->verifier->probes_oracle_only = true;
    verification_prepare(state->verifier);
    if (!state->given.captured || state->verifier->rules.is_skipped)
        return WW_OK;
    int lock = device_lock(&context->device.device);
    ww_status status = variation_run(&state->baseline, &context->findings, &state->varied);
    device_unlock(lock);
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
    const expectations *rules = &state->verifier->rules;
    const char *against = rules->reference          ? "reference"
                          : rules->has_expectations ? "expect"
                                                    : "baseline";
    result_set(result, "against", result_string(rules->is_skipped ? NULL : against));
    write_run_command(&state->given.typed, &(command_request){0}, &state->records.command);
    if (state->records.command.size > 0)
        request_write_program_words(&state->given.typed, &state->records.command);
    result_set(result, "command", result_string(state->records.command.data));
    state->records.file = state->given.path;
    state->records.has_arbitrary_baseline &=
        !rules->is_skipped && string_equal(against, "baseline");
}

/* What decides a trial's outcome, save its configuration: source, headers, job and device model. */
static ww_status open_store(tuning *state, const char *directory)
{
    const loaded_job *base = &state->baseline.kernel;
    cache_key key = base->images[0]->headers_key;
    cache_key_add(&key, state->given.original.data, state->given.original.size);
    cache_key_add_string(&key, state->context->device.device.name);
    char inputs_hash[32];
    FORMAT(inputs_hash, "%016" PRIx64, loaded_job_inputs_hash(base));
    cache_key_add_string(&key, inputs_hash);
    FOR_EACH (const setting, each, base->options) {
        if (setting_is_of_job(each) && each->which != OPTION_OPERAND &&
            each->which != OPTION_DEVICE) {
            /* By its spelling, since a new option changes the others' numbers. */
            bool is_option = each->which < OPTION_ARGUMENT;
            cache_key_add_string(&key, is_option ? option_table[each->which].spelling : "");
            cache_key_add_string(&key, each->value);
        }
    }
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        array_view expected = state->verifier->rules.outputs[i].expected;
        cache_key_add(&key, expected.data,
                      expected.count * element_info(expected.type)->size_bytes);
    }
    return tune_store_open(directory, &key, state->context, &state->choices, &state->store);
}

static ww_status take_share(tuning *state, shard own, const char *directory)
{
    command_context *context = state->context;
    WW_TRY(tune_search_create(&state->choices, state->baseline.kernel.bound->seed, own.index,
                              own.count, &state->search));
    result_set(context->result, "trials", json_null());
    result_set(context->result, "shard",
               json_pack("{s:I, s:I, s:I}", "index", (json_int_t)own.index, "count",
                         (json_int_t)own.count, "configurations",
                         (json_int_t)state->search.own_count));
    state->records.is_share = own.count > 1;
    if (state->records.is_share)
        findings_note(&context->findings,
                      "this is one share of the search, so it names no best; `warpwatch tune "
                      "--results %s` does, once all shares have run with that option",
                      directory ? directory : "DIR");
    return WW_OK;
}

static ww_status tune(tuning *state, const command_request *typed)
{
    command_context *context = state->context;
    loaded_job *given = &state->given;
    shard own;
    WW_TRY(step_load_launch(context, typed, given));
    WW_TRY(shard_read(typed, &own));
    WW_TRY(shard_choose_device(&given->options));
    WW_TRY(context_choose_device(context, &given->options));

    context_progress(context, "compiling");
    WW_TRY(read_space(state));
    WW_TRY(find_baseline(state));
    WW_TRY(prepare_verifier(state));
    describe_search(state);

    const loaded_job *base = &state->baseline.kernel;
    double budget_s = default_budget_s;
    WW_TRY(binding_real(base->bound, base->options.budget, &budget_s));
    if (typed->results_folder)
        WW_TRY(open_store(state, typed->results_folder));
    WW_TRY(take_share(state, own, typed->results_folder));
    WW_TRY(tuning_resume(state));
    result_set(context->result, "resumed", json_integer((json_int_t)state->records.count));

    WW_TRY(tuning_search(state, budget_s));
    WW_TRY(tuning_hold_finals(state));
    tune_records_sort(&state->records);
    return WW_OK;
}

static ww_status merge(tuning *state, const command_request *typed)
{
    FOR_EACH (const setting, each, *typed) {
        if (each->which == OPTION_TRY || each->which == OPTION_WHERE ||
            each->which == OPTION_ARGUMENT)
            return setting_blame(
                each, FAIL(WW_ERROR_ARGUMENT, "with no file, tune only merges the stored trials"));
    }
    return tune_store_merge(typed->results_folder, state->context, &state->records);
}

static ww_status tune_or_merge(command_context *context, const command_request *typed)
{
    tuning *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->context = context;
    ww_status status =
        typed->results_folder && !typed->operands ? merge(state, typed) : tune(state, typed);
    if (status == WW_OK)
        tune_records_report(&state->records, context);
    tune_records_free(&state->records);
    tune_search_free(&state->search);
    rerun_free(&state->varied);
    verification_free(state->verifier);
    variant_free(&state->baseline);
    space_free(&state->choices);
    loaded_job_free(&state->given);
    free(state);
    return status;
}

const workflow tune_workflow = {"tune", tune_or_merge};
