/* Running the job as given, and judging the outputs of fixes by it. */
#include "commands/explain/baseline.h"

#include "load/compile_and_bind.h"
#include "verify/verify.h"
#include "verify/wide_values.h"

static const double largest_median_error = 1e-3;

/* A fix that makes a kernel this much slower has most likely made it endless. */
static const double hopeless_slowdown = 20;
static const double shortest_timeout_s = 2;

/* A count that came from the launch shape must not change with it. One that came from the size
 * arguments is left to them, since -n would overrule those of a recipe. */
void baseline_build_variant(const baseline *base, byte_span source, command_request *extra,
                            const device_info *device, variant *built)
{
    const loaded_job *given = &base->given.kernel;
    ww_status status = WW_OK;
    if (given->bound->count_origin != COUNT_GIVEN || given->options.launch.count)
        status = request_add_number(extra, OPTION_COUNT, given->bound->count);
    if (status_keep(&built->outcome, status) == WW_OK)
        variant_build(built, given, source, extra, device);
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

static fidelity compare_runs(const baseline *base, const trial *expected, const trial *tried)
{
    fidelity output = FIDELITY_IDENTICAL;
    for (size_t i = 0; i < expected->work->layout.buffer_count; i++) {
        deviation apart;
        if (!baseline_find_deviation(base, expected, tried, i, &apart))
            continue;
        if (!(apart.median_relative_error <= largest_median_error) || apart.lone_nan_count > 0)
            return FIDELITY_NONE;
        output = FIDELITY_CLOSE;
    }
    return output;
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
        findings_note(findings,
                      base->is_left_out[i]
                          ? "`%s` depends on clock(), so it was not compared"
                          : "`%s` differs from run to run, so no fix can be shown to keep it",
                      name);
    }
    trial_end(&again);
    return status;
}

/* *output is left as it is if the run fails. */
static ww_status compare_on_inputs_of(const baseline *base, const job_build *expected,
                                      const job_build *tried, fidelity *output)
{
    job work;
    trial run;
    ww_status status = job_build_run_like(tried, expected, &work, &run);
    if (status == WW_OK)
        *output = compare_runs(base, &expected->run, &run);
    trial_end(&run);
    return status;
}

/* Inputs on which the job as given does not repeat itself can show nothing about a fix. */
static ww_status run_twice(const baseline *base, rerun *again)
{
    fidelity output = FIDELITY_NONE;
    WW_TRY(rerun_launch_briefly(again, base->given.built));
    WW_TRY(compare_on_inputs_of(base, again->build, base->given.built, &output));
    return output == FIDELITY_IDENTICAL
               ? WW_OK
               : FAIL(WW_ERROR_FAULT, "its output differs from run to run");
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
    base->is_empty = reason.size > 0;
    if (base->is_empty)
        findings_note(findings, "no fix can be shown to keep the output, since %s",
                      text_string(&reason));
    text_free(&reason);
}

static ww_status run_reseeded(baseline *base, worker *runner)
{
    const loaded_job *given = &base->given.kernel;
    command_request extra = {0};
    WW_TRY(request_add_number(&extra, OPTION_SEED, given->bound->seed ^ 1));
    baseline_build_variant(base, text_span(&given->original), &extra, &runner->device,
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

/* A change of rounding rests on its structure, which is tried by itself, so once it is known to
 * change the bytes only wide values can tell more. */
fidelity baseline_judge(const baseline *base, const job_build *tried, bool may_round)
{
    const job_build *others[] = {base->widened.build, base->reseeded.built, base->varied.build,
                                 base->poisoned.build};
    fidelity output =
        base->is_empty ? FIDELITY_NONE : compare_runs(base, &base->given.built->run, &tried->run);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        bool can_tell = output == FIDELITY_IDENTICAL ||
                        (output == FIDELITY_CLOSE && may_round && others[i] == base->widened.build);
        if (!others[i] || !can_tell)
            continue;
        fidelity other = FIDELITY_NONE;
        compare_on_inputs_of(base, others[i], tried, &other);
        output = other < output ? other : output;
    }
    return output == FIDELITY_CLOSE && !may_round ? FIDELITY_NONE : output;
}
