/* Building, checking and timing the combinations of fixes that the search asks for. */
#include "base/thread_pool.h"
#include "workflow/explain.h"

#include <math.h>
#include <string.h>

static const double largest_median_error = 1e-3;
static const sampling_plan quick_plan = {.samples = 7, .max_time_s = 0.05};

/* A fix that makes a kernel this much slower has most likely made it endless. */
static const double hopeless_slowdown = 20;
static const double shortest_timeout_s = 2;

static ww_status build_one(const explanation *state, combination chosen, bool is_reseeded,
                           candidate *built)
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
        candidate_build(built, &state->given, text_span(&source), &extra,
                        &state->bench.device.device);
    else
        candidate_settle(built, status);
    text_free(&source);
    settings_free(&extra);
    edits_free(&edits);
    return built->status;
}

typedef struct building {
    const explanation *state;
    const measured_combination *batch;
    candidate *built;
} building;

static bool build_task(void *context, size_t task, size_t thread)
{
    (void)thread;
    const building *work = context;
    build_one(work->state, work->batch[task].which, false, &work->built[task]);
    return true;
}

void explanation_build(explanation *state, const measured_combination *batch, size_t count,
                       candidate *built)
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
        result_note(state->bench.result,
                    state->is_left_out[i]
                        ? "`%s` depends on clock(), so it was not compared"
                        : "`%s` differs from run to run, so no fix can be shown to keep it",
                    name);
    }
    trial_end(&again);
    return status;
}

ww_status explanation_run_baseline(explanation *state)
{
    worker *runner = &state->bench.device;
    build_one(state, (combination){0}, false, &state->baseline);
    WW_TRY(candidate_run(&state->baseline, NULL, runner));
    WW_TRY(find_unsteady_outputs(state));
    if (!state->given.captured && binding_has_random_inputs(state->given.bound)) {
        build_one(state, (combination){0}, true, &state->reseeded);
        WW_TRY(candidate_run(&state->reseeded, NULL, runner));
        trial_unload(&state->reseeded.built->run);
    }
    trial_shorten_timeout(&state->baseline.built->run, hopeless_slowdown, shortest_timeout_s);
    if (state->given.captured)
        return variation_run(&state->baseline, state->bench.result, &state->varied);
    return WW_OK;
}

deviation explanation_deviation(const explanation *state, const candidate *tried, size_t buffer)
{
    const trial *base = &state->baseline.built->run;
    return measure_deviation(trial_output(&tried->built->run, buffer), trial_output(base, buffer),
                             buffer_view(&base->work->layout.buffers[buffer], base->work->inputs));
}

static bool is_identical_on_other_inputs(explanation *state, const candidate *tried)
{
    const side *expected = state->given.captured ? state->varied.baseline : state->reseeded.built;
    if (!expected)
        return true;
    job work;
    trial run;
    bool is_identical = side_run_like(tried->built, expected, &work, &run) == WW_OK &&
                        outputs_are_identical(state, &expected->run, &run);
    trial_end(&run);
    return is_identical;
}

static fidelity judge(explanation *state, const candidate *tried)
{
    const trial *base = &state->baseline.built->run;
    if (outputs_are_identical(state, base, &tried->built->run))
        return is_identical_on_other_inputs(state, tried) ? FIDELITY_IDENTICAL : FIDELITY_NONE;
    /* Without source there is no telling rounding from work left undone. */
    if (state->given.is_compiled)
        return FIDELITY_NONE;
    for (size_t i = 0; i < base->work->layout.buffer_count; i++) {
        if (state->is_left_out[i] || trial_outputs_equal(base, &tried->built->run, i))
            continue;
        deviation apart = explanation_deviation(state, tried, i);
        if (!(apart.median_relative_error <= largest_median_error) || apart.lone_nan_count > 0)
            return FIDELITY_NONE;
    }
    return FIDELITY_CLOSE;
}

/* A failure of any kind only rules the combination out. */
static void try_one(explanation *state, candidate *tried, measured_combination *outcome)
{
    const subject *base = &state->baseline.kernel;
    outcome->output = FIDELITY_NONE;
    outcome->time_ns = INFINITY;
    if (tried->status != WW_OK ||
        !layouts_have_same_buffers(&base->work.layout, &tried->kernel.work.layout) ||
        candidate_run(tried, base, &state->bench.device) != WW_OK)
        return;
    fidelity output = judge(state, tried);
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
static cache_key key_of_code(const candidate *built)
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

ww_status explanation_measure(void *context, measured_combination *batch, size_t count)
{
    explanation *state = context;
    candidate *built = calloc(count, sizeof *built);
    if (!built)
        return FAIL_MEMORY();
    explanation_build(state, batch, count, built);
    ww_status status = WW_OK;
    for (size_t i = 0; i < count; i++) {
        char activity[64];
        FORMAT(activity, "trying fixes (%zu)", state->tried.count + 1);
        workbench_progress(&state->bench, activity);
        cache_key key = key_of_code(&built[i]);
        if (!copy_twin(state, key, &batch[i]))
            try_one(state, &built[i], &batch[i]);
        if (status == WW_OK)
            status = LIST_PUSH(&state->tried, ((tried_code){key, batch[i]}));
        candidate_free(&built[i]);
    }
    free(built);
    return status;
}
