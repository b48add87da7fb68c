/* Running the job as given, and judging the outputs of fixes by it. */
#include "commands/explain/baseline.h"

#include "job/bind/overrides.h"
#include "load/compile_and_bind.h"
#include "verify/verify.h"
#include "verify/wide_values.h"

/* A fix that makes a kernel this much slower has most likely made it endless. */
static const double hopeless_slowdown = 20;
static const double shortest_timeout_s = 2;

/* A count that came from the launch shape must not change with it. One that came from the size
 * arguments is left to them, since -n would overrule those of a recipe. A shape that was given by
 * --set gives way only to another. */
static ww_status make_options(const loaded_job *given, const command_request *changed,
                              command_request *extra)
{
    WW_TRY(request_overlay(extra, changed));
    if (given->bound->count_origin != COUNT_GIVEN || given->options.launch.count)
        WW_TRY(request_add_number(extra, OPTION_COUNT, given->bound->count));
    if (!overrides_set_shape(&given->options))
        return WW_OK;
    if (changed->launch.block)
        WW_TRY(request_add_format(extra, OPTION_SET, "block=%s", changed->launch.block->value));
    if (changed->launch.grid)
        WW_TRY(request_add_format(extra, OPTION_SET, "grid=%s", changed->launch.grid->value));
    return WW_OK;
}

void baseline_build_variant(const loaded_job *given, byte_span source,
                            const command_request *changed, const device_info *device,
                            variant *built)
{
    command_request extra = {0};
    if (status_keep(&built->outcome, make_options(given, changed, &extra)) == WW_OK)
        variant_build(built, given, source, &extra, device);
    request_free(&extra);
}

bool baseline_find_deviation(const baseline *base, const trial *expected, const trial *tried,
                             size_t buffer, deviation *apart)
{
    if (base->is_left_out[buffer] || trial_outputs_equal(expected, tried, buffer))
        return false;
    const job *work = expected->work;
    *apart = measure_deviation(trial_output(tried, buffer), trial_output(expected, buffer),
                               buffer_view(&work->layout.buffers[buffer], work->inputs));
    return true;
}

static ww_status find_unsteady_outputs(baseline *base, finding_list *findings)
{
    const trial *first = &base->given.built->run;
    trial again;
    ww_status status = trial_begin(first->runner, first->work, NULL, &again);
    for (size_t i = 0; status == WW_OK && i < first->work->layout.buffer_count; i++) {
        const char *name = first->work->layout.buffers[i].name;
        base->is_left_out[i] = base->rules.outputs[i].is_ignored;
        if (base->is_left_out[i] || trial_outputs_equal(first, &again, i))
            continue;
        base->is_left_out[i] = first->work->images[0]->signature.traits.uses_clock &&
                               !element_info(first->work->layout.buffers[i].type)->is_float;
        bool is_spread = agreement_is_spread(first, &again, i);
        base->is_unsteady |= is_spread;
        findings_note(findings,
                      base->is_left_out[i] ? "`%s` depends on clock(), so it was not compared"
                      : is_spread
                          ? "`%s` differs from run to run by rounding, so fixes are judged by "
                            "its own spread"
                          : "`%s` differs from run to run, so no fix can be shown to keep it",
                      name);
        base->is_empty |= !is_spread && !base->is_left_out[i];
    }
    trial_end(&again);
    return status;
}

static fidelity compare_on_inputs_of(const job_build *other, expected_run *expected,
                                     const job_build *tried, fidelity least)
{
    job work;
    trial run;
    fidelity output = job_build_run_like(tried, other, &work, &run) == WW_OK
                          ? agreement_judge(expected, &run, least)
                          : FIDELITY_NONE;
    trial_end(&run);
    return output;
}

/* Inputs on which the job as given does not repeat itself can show nothing about a fix. */
static ww_status run_twice(const baseline *base, rerun *again)
{
    WW_TRY(rerun_launch_briefly(again, base->given.built));
    expected_run expected = {.run = &again->build->run, .is_left_out = base->is_left_out};
    if (compare_on_inputs_of(again->build, &expected, base->given.built,
                             base->is_unsteady ? FIDELITY_ROUNDED : FIDELITY_IDENTICAL) ==
        FIDELITY_NONE)
        return FAIL(WW_ERROR_FAULT, "its output differs from run to run");
    return WW_OK;
}

static void try_wide_values(baseline *base, finding_list *findings)
{
    text words = {0};
    wide_values_spell(&base->given.kernel, WIDE_BOUND, &words);
    if (words.size == 0)
        return;
    ww_status status = wide_values_prepare(&base->given.kernel, WIDE_BOUND, base->given.built, NULL,
                                           &base->widened);
    if (rerun_settle(&base->widened, status == WW_OK ? run_twice(base, &base->widened) : status) !=
        WW_OK)
        findings_note(findings, "no fix was checked with %s, where %.*s", words.data,
                      FIRST_LINE(ww_last_error()));
    text_free(&words);
}

/* An output that holds the answer already would hide a launch shape that leaves work undone. */
static ww_status run_poisoned(baseline *base)
{
    const job_build *given = base->given.built;
    rerun *again = &base->poisoned;
    for (size_t i = 0; i < given->work.layout.buffer_count; i++) {
        if (base->is_left_out[i] || !poison_could_show(&base->given.kernel, &given->work, i))
            continue;
        poison_outcome outcome = poison_try(given, i);
        free(outcome.is_written);
        if (outcome.written_count == 0)
            continue;
        if (!again->build) {
            WW_TRY(rerun_prepare(given, again));
            WW_TRY(rerun_copy_inputs(again, NULL));
        }
        poison_write(&given->run, i, &again->inputs);
    }
    return again->build ? run_twice(base, again) : WW_OK;
}

static bool is_nan_throughout(const job_build *ran, size_t buffer)
{
    comparison_scope scope = {
        .before = buffer_view(&ran->work.layout.buffers[buffer], ran->work.inputs).data};
    return ran->run.facts.buffers[buffer].was_changed &&
           is_all_nan(trial_output(&ran->run, buffer), scope);
}

static void find_empty_outputs(baseline *base, finding_list *findings)
{
    const job_build *given = base->given.built;
    const job_build *widened = base->widened.build;
    text reason = {0};
    unset_variable_find(&base->given.kernel, &given->run, &reason);
    for (size_t i = 0; reason.size == 0 && i < given->work.layout.buffer_count; i++)
        if (!base->is_left_out[i] && is_nan_throughout(given, i) &&
            (!widened || is_nan_throughout(widened, i)))
            text_printf(&reason, "`%s` is all NaN: give inputs in the kernel's range",
                        given->work.layout.buffers[i].name);
    base->is_empty |= reason.size > 0;
    if (reason.size > 0)
        findings_note(findings, "no fix can be shown to keep the output, since %s",
                      text_string(&reason));
    text_free(&reason);
}

static ww_status run_reseeded(baseline *base, worker *runner)
{
    const loaded_job *given = &base->given.kernel;
    command_request extra = {0};
    WW_TRY(request_add_number(&extra, OPTION_SEED, given->bound->seed ^ 1));
    baseline_build_variant(given, text_span(&given->original), &extra, &runner->device,
                           &base->reseeded);
    request_free(&extra);
    WW_TRY(variant_run(&base->reseeded, NULL, runner));
    trial_unload(&base->reseeded.built->run);
    return WW_OK;
}

ww_status baseline_run(baseline *base, command_context *context)
{
    worker *runner = &context->device;
    variant *given = &base->given;
    context_progress(context, "running it as given");
    WW_TRY(loaded_job_make_build(&given->kernel, &runner->device, &given->built));
    WW_TRY(variant_run(given, NULL, runner));
    WW_TRY(find_unsteady_outputs(base, &context->findings));
    if (!given->kernel.captured && binding_has_random_inputs(given->kernel.bound))
        WW_TRY(run_reseeded(base, runner));
    try_wide_values(base, &context->findings);
    rerun_settle(&base->poisoned, run_poisoned(base));
    find_empty_outputs(base, &context->findings);
    trial_shorten_timeout(&given->built->run, hopeless_slowdown, shortest_timeout_s);
    return given->kernel.captured ? variation_run(given, &context->findings, &base->varied) : WW_OK;
}

void baseline_free(baseline *base)
{
    rerun_free(&base->widened);
    rerun_free(&base->poisoned);
    rerun_free(&base->varied);
    variant_free(&base->reseeded);
    expectations_free(&base->rules);
    variant_free(&base->given);
}

static expected_run *expectation_of(baseline *base, size_t input_set, const job_build *ran)
{
    expected_run *expected = &base->expected[input_set];
    expected->run = &ran->run;
    expected->is_left_out = base->is_left_out;
    return expected;
}

fidelity baseline_judge(baseline *base, const trial *tried, fidelity least)
{
    if (base->is_empty)
        return FIDELITY_NONE;
    fidelity output = agreement_judge(expectation_of(base, 0, base->given.built), tried, least);
    return base->is_unsteady ? fidelity_worse(output, FIDELITY_ROUNDED) : output;
}

/* A change of rounding rests on its structure, which is vetted by itself, so once it is known to
 * change the bytes only wide values can tell more. */
fidelity baseline_vet(baseline *base, const job_build *tried, fidelity output, fidelity least)
{
    const job_build *others[INPUT_SETS - 1] = {base->widened.build, base->reseeded.built,
                                               base->varied.build, base->poisoned.build};
    for (size_t i = 0; i < COUNT_OF(others) && output != FIDELITY_NONE; i++) {
        bool can_tell = output == FIDELITY_IDENTICAL || least > FIDELITY_CLOSE ||
                        others[i] == base->widened.build;
        if (others[i] && can_tell)
            output = fidelity_worse(
                output, compare_on_inputs_of(others[i], expectation_of(base, 1 + i, others[i]),
                                             tried, least));
    }
    return output;
}
