/* `explain`: find what may be slow, and prove each fix by measuring it. */
#include "commands/explain/explain.h"

#include "commands/commands.h"
#include "commands/explain/patch.h"
#include "commands/explain/untimed.h"
#include "commands/explain/winners.h"
#include "commands/steps.h"
#include "load/compile_and_bind.h"
#include "verify/verify.h"

#include <math.h>

typedef struct explanation {
    command_context *context;
    bool keeps_shape;
    quick_check quick;
    launch_costs costs;
    diagnosis known;
    baseline base;
    device_info target; /* that the job is compiled for */
    fix_catalogue catalogue;
    chain_check check;
    fix_trials trials;
} explanation;

static ww_status load(command_context *context, const command_request *typed, loaded_job *given)
{
    if (typed->patch_path && string_equal(typed->patch_path, "-"))
        return FAIL(WW_ERROR_ARGUMENT, "--patch needs the name of a file");
    WW_TRY(step_load_launch(context, typed, given));
    const setting *iterations = given->options.iterations;
    if (given->options.later_launches || (iterations && !string_equal(iterations->value, "1")))
        return FAIL(WW_ERROR_ARGUMENT,
                    "`explain` works on one launch, and this job has several\n"
                    "  choose a kernel with -k, with no --then and with --iterations 1; `tune` and "
                    "`compare` take whole jobs");
    return WW_OK;
}

/* With no GPU the rules still read a GPU's code, if there is NVRTC to make it. */
static ww_status build_for_gpu(explanation *state, loaded_job *given)
{
    command_context *context = state->context;
    const device_info *device = &context->device.device;
    context_progress(context, "compiling");
    if (state->keeps_shape)
        findings_note(&context->findings,
                      "a library chooses this kernel's code and launch, so no fix was tried");
    else if (given->is_compiled)
        findings_note(&context->findings,
                      "fixes other than launch shapes need the kernel's source%s",
                      given->captured ? ", which --source gives" : "");
    if (given->is_compiled && given->options.patch_path)
        return FAIL(WW_ERROR_ARGUMENT, "--patch needs source, and %s is compiled code",
                    given->typed.operands->value);
    state->target = *device;
    if (!device->is_host)
        return step_build(given, device, &state->quick);
    FORMAT(state->target.kind, "cuda");
    state->target.architecture = NOMINAL_ARCHITECTURE;
    ww_status status = step_build(given, &state->target, &state->quick);
    if (status != WW_ERROR_DEVICE)
        return status;
    findings_note(&context->findings,
                  "only the launch shape was examined, since the other rules need NVRTC");
    state->target = *device;
    return step_build(given, device, &state->quick);
}

static ww_status read_measuring_options(explanation *state, const loaded_job *given)
{
    WW_TRY(loaded_job_read_timing(given, &state->context->device, &state->trials.plan));
    return expectations_read(given, &state->base.rules);
}

static ww_status check_and_count(explanation *state, loaded_job *given)
{
    context_progress(state->context, "checking its accesses");
    if (state->quick.is_built)
        WW_TRY(loaded_job_fill(given));
    quick_check_run(&state->quick, state->context, given);
    context_progress(state->context, "counting its accesses");
    diagnosis_count(&state->quick, state->context, given, &state->known.counts);
    return WW_OK;
}

/* Fixes are compared with the job as given, so that has to be right where it can be known. */
static ww_status verify_baseline(baseline *base, command_context *context)
{
    if (!base->rules.reference && !base->rules.has_expectations)
        return WW_OK;
    verification_outcome outcome = {0};
    ww_status status = verification_judge_once(context, &base->given, &outcome);
    if (status == WW_OK)
        outcome_report(&outcome, context);
    outcome_free(&outcome);
    return status;
}

static void claim_nothing(explanation *state, const loaded_job *given)
{
    command_context *context = state->context;
    diagnosis_name_causes(&state->known, context, given, &state->costs, NAN);
    diagnosis_describe_headroom(&state->known, &state->costs, NAN, context->result);
    result_set(context->result, "measured", json_false());
    result_set(context->result, "identical", describe_no_gain(NAN));
    result_set(context->result, "fastest", describe_no_gain(NAN));
}

/* The findings are made by now, since they choose among the rewrites. */
static void find_fixes(explanation *state, const loaded_job *given)
{
    command_context *context = state->context;
    fix_catalogue *catalogue = &state->catalogue;
    *catalogue = (fix_catalogue){.source = given->request.source,
                                 .set_source = text_span(&given->source),
                                 .options = &given->options,
                                 .work = &given->work,
                                 .device = &context->device.device,
                                 .counts = &state->known.counts,
                                 .findings = &context->findings,
                                 .has_own_launch = capture_is_from_main(given->captured)};
    catalogue->source.contents = text_span(&given->original);
    fixes_find(catalogue);
    if (!catalogue->slice.entry && !given->is_compiled)
        findings_note(&context->findings,
                      "the kernel's own text is not in %s, so no edit was tried", given->path);
    state->check = (chain_check){.context = context,
                                 .subject = &catalogue->subject,
                                 .original = {&given->request.source, given->images[0],
                                              state->quick.is_built ? &state->quick.tool : NULL},
                                 .is_left_out = state->base.is_left_out};
}

/* A CPU's times say nothing of a GPU's, so nothing is timed, and only a counted cause calls for a
 * rewrite. */
static ww_status advise_without_gpu(explanation *state, const loaded_job *given)
{
    command_context *context = state->context;
    claim_nothing(state, given);
    step_advise(context, given, NULL, NAN, NULL, &state->known.counts);
    combination identical = {0};
    combination fastest = {0};
    if (state->known.causes.count > 0 && !context_has_failed(context)) {
        find_fixes(state, given);
        untimed_job asked = {context,           given,         &state->target,
                             &state->catalogue, &state->known, &state->check};
        WW_TRY(untimed_choose(&asked, &identical, &fastest));
    }
    context->is_complete = true;
    if (!given->options.patch_path)
        return WW_OK;
    if (!combination_is_empty(fastest))
        return patch_write(context, given, &state->catalogue, identical, fastest);
    findings_note(&context->findings, "no patch was written, since no fix was measured and no "
                                      "rewrite lowered the counts");
    return WW_OK;
}

static void leave_shape_alone(explanation *state)
{
    finding_list *findings = &state->context->findings;
    state->catalogue.form_counts[FIX_SHAPE] = 0;
    for (size_t i = findings->count; i-- > 0;)
        if (string_is_any(findings->items[i].rule, fix_row(FIX_SHAPE).rules))
            findings_remove(findings, i);
}

static ww_status explain(explanation *state, const command_request *typed, double *median_ns)
{
    command_context *context = state->context;
    loaded_job *given = &state->base.given.kernel;
    const fix_search *search = &state->trials.search;
    WW_TRY(load(context, typed, given));
    WW_TRY(context_choose_device(context, &given->options));
    bool has_gpu = !context->device.device.is_host;
    WW_TRY(build_for_gpu(state, given));
    WW_TRY(costs_read(given, &state->costs));
    if (has_gpu)
        WW_TRY(read_measuring_options(state, given));
    step_describe(context, given);
    WW_TRY(check_and_count(state, given));
    if (!has_gpu)
        return advise_without_gpu(state, given);

    if (!context_has_failed(context)) {
        WW_TRY(baseline_run(&state->base, context));
        WW_TRY(verify_baseline(&state->base, context));
    }
    if (context_has_failed(context)) {
        claim_nothing(state, given);
        return WW_OK;
    }
    trial *first = &state->base.given.built->run;
    costs_count(&state->costs, first, launch_counts_distinct_bytes(&state->known.counts));
    costs_get_ceilings(&state->costs, context);

    double quick_ns;
    WW_TRY(fix_trials_begin(&state->trials, &quick_ns));
    diagnosis_name_causes(&state->known, context, given, &state->costs, quick_ns);
    step_advise(context, given, first, quick_ns, &state->costs, &state->known.counts);
    find_fixes(state, given);
    if (state->keeps_shape)
        leave_shape_alone(state);
    WW_TRY(fix_trials_search(&state->trials));
    WW_TRY(winners_confirm(&state->trials, &state->costs, &state->known, median_ns));
    diagnosis_describe_headroom(&state->known, &state->costs, *median_ns, context->result);
    result_set(context->result, "measured", json_true());
    context->is_complete = true;
    if (!given->options.patch_path)
        return WW_OK;
    return patch_write(context, given, &state->catalogue, search->identical, search->fastest);
}

ww_status explain_job(command_context *context, const command_request *typed, bool keeps_shape,
                      double *median_ns)
{
    explanation *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->context = context;
    state->keeps_shape = keeps_shape;
    state->trials = (fix_trials){.context = context,
                                 .base = &state->base,
                                 .catalogue = &state->catalogue,
                                 .check = &state->check};
    *median_ns = NAN;
    ww_status status = explain(state, typed, median_ns);
    launch_counts_free(&state->known.counts);
    checker_free(&state->quick.tool);
    fix_trials_free(&state->trials);
    chain_check_free(&state->check);
    fixes_free(&state->catalogue);
    baseline_free(&state->base);
    free(state);
    return status;
}

static ww_status explain_command(command_context *context, const command_request *typed)
{
    return explain_job(context, typed, false, &(double){0});
}

const workflow explain_workflow = {"explain", explain_command};
