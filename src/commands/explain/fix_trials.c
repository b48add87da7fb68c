/* Building, checking and timing the combinations of fixes that the search asks for. */
#include "base/thread_pool.h"
#include "commands/explain/explain.h"
#include "verify/poison.h"
#include "verify/unset_variables.h"
#include "verify/wide_values.h"

#include <math.h>
#include <string.h>

static const double largest_median_error = 1e-3;
static const sampling_plan quick_plan = {.samples = 7, .max_time_s = 0.05};

/* A fix that makes a kernel this much slower has most likely made it endless. */
static const double hopeless_slowdown = 20;
static const double shortest_timeout_s = 2;

static ww_status build_one(const explanation *state, combination chosen, bool is_reseeded,
                           variant *built)
{
    edit_list edits = {.source = text_span(&state->given.original)};
    settings extra = {0};
    text source = {0};
    ww_status status = fixes_apply(&state->catalogue, chosen, &edits, &extra);
    if (status == WW_OK)
        status = edits_apply(&edits, &source);
    /* The count may have come from the launch shape, and must not change with it. */
    if (status == WW_OK)
        status = settings_add_format(&extra, OPTION_COUNT, "%zu", state->given.bound->count);
    if (status == WW_OK && is_reseeded)
        status = settings_add_format(&extra, OPTION_SEED, "%llu",
                                     (unsigned long long)(state->given.bound->seed ^ 1));
    if (status == WW_OK)
        variant_build(built, &state->given, text_span(&source), &extra,
                      &state->context->device.device);
    else
        variant_settle(built, status);
    text_free(&source);
    settings_free(&extra);
    edits_free(&edits);
    return built->status;
}

typedef struct building {
    const explanation *state;
    const measured_combination *batch;
    variant *built;
} building;

static bool build_task(void *shared, size_t task, size_t thread)
{
    (void)thread;
    const building *work = shared;
    build_one(work->state, work->batch[task].which, false, &work->built[task]);
    return true;
}

void explanation_build(explanation *state, const measured_combination *batch, size_t count,
                       variant *built)
{
    parallel_for(count, build_task, &(building){state, batch, built});
}

static bool outputs_are_identical(const explanation *state, const trial *first, const trial *second)
{
    for (size_t i = 0; i < first->work->layout.buffer_count; i++)
        if (!state->is_left_out[i] && !trial_outputs_equal(first, second, i))
            return false;
    return true;
}

static ww_status find_unsteady_outputs(explanation *state)
{
    const trial *first = &state->baseline.built->run;
    trial again;
    ww_status status = trial_begin(first->runner, first->work, NULL, &again);
    for (size_t i = 0; status == WW_OK && i < first->work->layout.buffer_count; i++) {
        const char *name = first->work->layout.buffers[i].name;
        state->is_left_out[i] = state->rules.outputs[i].is_ignored;
        if (state->is_left_out[i] || trial_outputs_equal(first, &again, i))
            continue;
        state->is_left_out[i] = first->work->images[0]->signature.traits.uses_clock &&
                                !element_info(first->work->layout.buffers[i].type)->is_float;
        result_note(state->context->result,
                    state->is_left_out[i]
                        ? "`%s` depends on clock(), so it was not compared"
                        : "`%s` differs from run to run, so no fix can be shown to keep it",
                    name);
    }
    trial_end(&again);
    return status;
}

/* Inputs on which the job as given does not repeat itself can show nothing about a fix. */
static ww_status run_twice(const explanation *state, rerun *again)
{
    const job_build *base = state->baseline.built;
    WW_TRY(rerun_launch_briefly(again, base));
    job work;
    trial second;
    ww_status status = job_build_run_like(base, again->moved, &work, &second);
    if (status == WW_OK && !outputs_are_identical(state, &again->moved->run, &second))
        status = FAIL(WW_ERROR_FAULT, "its output differs from run to run");
    trial_end(&second);
    return status;
}

static ww_status run_widened(explanation *state)
{
    const loaded_job *kernel = &state->baseline.kernel;
    const job_layout *layout = &kernel->work.layout;
    WW_TRY(rerun_prepare(state->baseline.built, &state->widened));
    WW_TRY(rerun_copy_inputs(&state->widened));
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (wide_values_suit(kernel, i))
            WW_TRY(wide_values_write(kernel, i, WIDE_BOUND, &layout->buffers[i],
                                     &state->widened.inputs));
    return run_twice(state, &state->widened);
}

static void try_wide_values(explanation *state)
{
    text words = {0};
    wide_values_spell(&state->baseline.kernel, WIDE_BOUND, &words);
    if (words.size > 0 && rerun_settle(&state->widened, run_widened(state)) != WW_OK)
        result_note(state->context->result, "no fix was checked with %s, where %.*s", words.data,
                    (int)strcspn(ww_last_error(), "\n"), ww_last_error());
    text_free(&words);
}

/* An output that holds the answer already would hide a launch shape that leaves work undone. */
static ww_status run_poisoned(explanation *state)
{
    const job_build *base = state->baseline.built;
    rerun *again = &state->poisoned;
    for (size_t i = 0; i < base->work.layout.buffer_count; i++) {
        if (state->is_left_out[i] || !poison_could_show(&state->baseline.kernel, &base->work, i))
            continue;
        poison_outcome outcome;
        poison_try(base, i, &outcome);
        bool is_output = outcome.written_count > 0;
        poison_outcome_free(&outcome);
        if (is_output && !again->moved) {
            WW_TRY(rerun_prepare(base, again));
            WW_TRY(rerun_copy_inputs(again));
        }
        if (is_output)
            poison_write(&base->run, i, &again->inputs);
    }
    return again->moved ? run_twice(state, again) : WW_OK;
}

static bool is_nan_throughout(const job_build *ran, size_t buffer)
{
    comparison_scope scope = {
        .before = buffer_view(&ran->work.layout.buffers[buffer], ran->work.inputs).data};
    return ran->run.facts.buffers[buffer].was_changed &&
           is_all_nan(trial_output(&ran->run, buffer), scope);
}

static void find_empty_outputs(explanation *state)
{
    const job_build *base = state->baseline.built;
    const job_build *widened = state->widened.moved;
    text reason = {0};
    unset_variable_find(&state->baseline.kernel, &base->run, &reason);
    for (size_t i = 0; reason.size == 0 && i < base->work.layout.buffer_count; i++)
        if (!state->is_left_out[i] && is_nan_throughout(base, i) &&
            (!widened || is_nan_throughout(widened, i)))
            text_printf(&reason, "`%s` is all NaN: give inputs in the kernel's range",
                        base->work.layout.buffers[i].name);
    state->is_empty = reason.size > 0;
    if (state->is_empty)
        result_note(state->context->result, "no fix can be shown to keep the output, since %s",
                    text_string(&reason));
    text_free(&reason);
}

ww_status explanation_run_baseline(explanation *state)
{
    worker *runner = &state->context->device;
    build_one(state, (combination){0}, false, &state->baseline);
    WW_TRY(variant_run(&state->baseline, NULL, runner));
    WW_TRY(find_unsteady_outputs(state));
    if (!state->given.captured && binding_has_random_inputs(state->given.bound)) {
        build_one(state, (combination){0}, true, &state->reseeded);
        WW_TRY(variant_run(&state->reseeded, NULL, runner));
        trial_unload(&state->reseeded.built->run);
    }
    try_wide_values(state);
    rerun_settle(&state->poisoned, run_poisoned(state));
    find_empty_outputs(state);
    trial_shorten_timeout(&state->baseline.built->run, hopeless_slowdown, shortest_timeout_s);
    if (state->given.captured)
        return variation_run(&state->baseline, &state->context->findings, &state->varied);
    return WW_OK;
}

static deviation deviation_between(const trial *base, const trial *tried, size_t buffer)
{
    return measure_deviation(trial_output(tried, buffer), trial_output(base, buffer),
                             buffer_view(&base->work->layout.buffers[buffer], base->work->inputs));
}

deviation explanation_deviation(const explanation *state, const variant *tried, size_t buffer)
{
    return deviation_between(&state->baseline.built->run, &tried->built->run, buffer);
}

static fidelity compare_runs(const explanation *state, const trial *base, const trial *tried)
{
    if (outputs_are_identical(state, base, tried))
        return FIDELITY_IDENTICAL;
    for (size_t i = 0; i < base->work->layout.buffer_count; i++) {
        if (state->is_left_out[i] || trial_outputs_equal(base, tried, i))
            continue;
        deviation apart = deviation_between(base, tried, i);
        if (!(apart.median_relative_error <= largest_median_error) || apart.lone_nan_count > 0)
            return FIDELITY_NONE;
    }
    return FIDELITY_CLOSE;
}

static fidelity compare_on_inputs_of(const explanation *state, const job_build *expected,
                                     const variant *tried)
{
    job work;
    trial run;
    fidelity output = job_build_run_like(tried->built, expected, &work, &run) == WW_OK
                          ? compare_runs(state, &expected->run, &run)
                          : FIDELITY_NONE;
    trial_end(&run);
    return output;
}

/* The worst over all the inputs. A change of rounding rests on its structure, which is tried by
 * itself, so once it is known to change the bytes only wide values can tell more. */
static fidelity judge(explanation *state, const variant *tried, combination which)
{
    const job_build *others[] = {state->widened.moved, state->reseeded.built,
                                 state->varied.baseline, state->poisoned.moved};
    bool may_round = !combination_equal(which, combination_structure(which));
    fidelity output = state->is_empty
                          ? FIDELITY_NONE
                          : compare_runs(state, &state->baseline.built->run, &tried->built->run);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        bool can_tell = output == FIDELITY_IDENTICAL || (output == FIDELITY_CLOSE && may_round &&
                                                         others[i] == state->widened.moved);
        if (!others[i] || !can_tell)
            continue;
        fidelity other = compare_on_inputs_of(state, others[i], tried);
        output = other < output ? other : output;
    }
    return output == FIDELITY_CLOSE && !may_round ? FIDELITY_NONE : output;
}

/* Another shape can bring a race or a stray read that changes no output today. */
static bool shape_has_bug(explanation *state, const variant *tried, unsigned form)
{
    if (form == 0 || state->is_shape_checked[form - 1])
        return form > 0 && state->has_shape_bug[form - 1];
    json_t *report = NULL;
    legacy_quick_check_several(state->context, &(const loaded_job *){&tried->kernel}, 1, &report);
    state->is_shape_checked[form - 1] = true;
    state->has_shape_bug[form - 1] = result_has_failed(report);
    json_decref(report);
    return state->has_shape_bug[form - 1];
}

/* A failure of any kind only rules the combination out. */
static void try_one(explanation *state, variant *tried, measured_combination *outcome)
{
    const loaded_job *base = &state->baseline.kernel;
    outcome->output = FIDELITY_NONE;
    outcome->time_ns = INFINITY;
    if (tried->status != WW_OK ||
        !layouts_have_same_buffers(&base->work.layout, &tried->kernel.work.layout) ||
        variant_run(tried, base, &state->context->device) != WW_OK)
        return;
    fidelity output = judge(state, tried, outcome->which);
    if (output != FIDELITY_NONE && shape_has_bug(state, tried, outcome->which.forms[FIX_SHAPE]))
        return;
    /* The job as given needs a time, however much its own runs differ. */
    if (output == FIDELITY_NONE && combination_equal(outcome->which, (combination){0}))
        output = FIDELITY_CLOSE;
    sampling_plan plan = quick_plan;
    plan.clock = state->plan.clock;
    plan.cache = state->plan.cache;
    trial *timed = &tried->built->run;
    ww_timing timing = {0};
    if (output != FIDELITY_NONE && trial_sample(&timed, 1, &plan, &timing) == WW_OK) {
        outcome->output = output;
        outcome->time_ns = timing.facts.time_ns.median;
    }
    timing_release(&timing);
}

/* Many a fix changes nothing that the GPU sees, and needs no second trial. */
static cache_key key_of_code(const variant *built)
{
    cache_key key = {0};
    if (built->status != WW_OK)
        return key;
    const job *work = &built->built->work;
    for (byte_span rest = text_span(&work->images[0]->ptx); rest.data;) {
        byte_span line = span_take(&rest, '\n');
        if (!memmem(line.data, line.size, ".loc\t", 5))
            cache_key_add(&key, line.data, line.size);
    }
    cache_key_add(&key, work->layout.launches[0].shape.grid,
                  sizeof work->layout.launches[0].shape.grid);
    cache_key_add(&key, work->layout.launches[0].shape.block,
                  sizeof work->layout.launches[0].shape.block);
    return key;
}

static bool copy_twin(const explanation *state, cache_key key, measured_combination *outcome)
{
    for (size_t i = 0; i < state->tried.count; i++) {
        const tried_code *twin = &state->tried.items[i];
        if (memcmp(&twin->key, &key, sizeof key) == 0) {
            outcome->output = twin->outcome.output;
            outcome->time_ns = twin->outcome.time_ns;
            return true;
        }
    }
    return false;
}

ww_status explanation_measure(void *shared, measured_combination *batch, size_t count)
{
    explanation *state = shared;
    variant *built = calloc(count, sizeof *built);
    if (!built)
        return FAIL_MEMORY();
    explanation_build(state, batch, count, built);
    ww_status status = WW_OK;
    for (size_t i = 0; i < count; i++) {
        char activity[64];
        FORMAT(activity, "trying fixes (%zu)", state->tried.count + 1);
        context_progress(state->context, activity);
        cache_key key = key_of_code(&built[i]);
        if (!copy_twin(state, key, &batch[i]))
            try_one(state, &built[i], &batch[i]);
        if (status == WW_OK)
            status = LIST_PUSH(&state->tried, ((tried_code){key, batch[i]}));
        variant_free(&built[i]);
    }
    free(built);
    return status;
}
