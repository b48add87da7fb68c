/* `explain`: find what may be slow, and prove each fix by measuring it. */
#include "commands/explain/explain.h"

#include "commands/commands.h"
#include "commands/explain/winners.h"
#include "commands/parts.h"
#include "commands/steps.h"
#include "load/compile_and_bind.h"
#include "verify/verify.h"

#include <math.h>

typedef struct explanation {
    command_context *context;
    quick_check quick;
    launch_costs costs;
    diagnosis known;
    baseline base;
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
    if (given->is_compiled)
        findings_note(&context->findings,
                      "fixes other than launch shapes need the kernel's source%s",
                      given->captured ? ", which --source gives" : "");
    if (given->is_compiled && given->options.patch_path)
        return FAIL(WW_ERROR_ARGUMENT, "--patch needs source, and %s is compiled code",
                    given->typed.operands->value);
    if (!device->is_host)
        return step_build(given, device, &state->quick);
    device_info absent_gpu = *device;
    FORMAT(absent_gpu.kind, "cuda");
    absent_gpu.architecture = NOMINAL_ARCHITECTURE;
    ww_status status = step_build(given, &absent_gpu, &state->quick);
    if (status != WW_ERROR_DEVICE)
        return status;
    findings_note(&context->findings,
                  "only the launch shape was examined, since the other rules need NVRTC");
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

/* A CPU's times say nothing of a GPU's, so nothing is timed. */
static void advise_without_gpu(explanation *state, const loaded_job *given)
{
    claim_nothing(state, given);
    step_advise(state->context, given, NULL, NAN, NULL, &state->known.counts);
    if (given->options.patch_path)
        findings_note(&state->context->findings, "no patch was written, since no fix was measured");
}

/* The options go into a recipe at the file's end. A capture's shape suits its own data alone, so it
 * goes into the command instead. */
static void add_recipe(const loaded_job *given, bool keeps_shape_out, fix_changes *changes)
{
    const command_request *options = &changes->options;
    if (keeps_shape_out ? !options->fast_math : options->count == 0)
        return;
    text words = {0};
    /* A -k in the recipe would choose the kernel from then on, with fixed template arguments. */
    bool is_chosen_by_main = capture_is_from_main(given->captured) && !given->typed.launch.kernel;
    if (given->options.launch.kernel && !is_chosen_by_main) {
        text_add(&words, " -k");
        text_add_shell_word(&words, given->images[0]->signature.name);
    }
    if (keeps_shape_out)
        text_add(&words, " --fast-math");
    else
        request_write(options, &words);
    const char *end = given->original.data + given->original.size;
    const char *line_end = edits_line_end(&changes->edits);
    edits_add(&changes->edits, end, 0, "%s// warpwatch:%s%s", end[-1] == '\n' ? "" : line_end,
              text_string(&words), line_end);
    text_free(&words);
}

/* --block and --grid would switch main() off, and their --set does not. */
static void write_changes(const loaded_job *given, const command_request *options, text *command)
{
    FOR_EACH (const setting, each, *options) {
        bool is_shape = each->which == OPTION_BLOCK || each->which == OPTION_GRID;
        if (is_shape && capture_is_from_main(given->captured))
            text_printf(command, " --set %s=%s", each->which == OPTION_BLOCK ? "block" : "grid",
                        each->value);
        else
            setting_write(each, command);
    }
    request_write_program_words(&given->typed, command);
}

static void note_new_shape(const loaded_job *given, const fix_changes *changes,
                           finding_list *findings)
{
    const asked_launch *changed = &changes->options.launch;
    if (!capture_is_from_main(given->captured) || !changed->block || !changed->grid)
        return;
    const launch_origin *origin = &given->captured->main->origin;
    findings_note(findings,
                  "the patch leaves main()'s launch at %s:%d as it is; for the whole gain, give it "
                  "a grid of dim3(%s) and a block of dim3(%s)",
                  origin->file, origin->line, changed->grid->value, changed->block->value);
}

static json_t *describe_patch(const loaded_job *given, const command_request *options,
                              bool keeps_shape_out, bool is_empty)
{
    text apply = {0};
    if (!setting_is_held(given->typed.operands)) {
        text_add(&apply, "patch --binary");
        text_add_shell_word(&apply, given->path);
        text_add_shell_word(&apply, given->options.patch_path);
    }
    text run = {0};
    write_run_command(&given->typed, options, &run);
    if (keeps_shape_out && run.size > 0)
        write_changes(given, options, &run);
    json_t *described =
        json_pack("{s:o, s:b, s:o, s:o}", "file", result_string(given->options.patch_path), "empty",
                  is_empty, "apply", result_string(apply.data), "command", result_string(run.data));
    text_free(&run);
    text_free(&apply);
    return described;
}

/* --patch: the fixes as a diff of the user's file. */
static ww_status write_patch(const loaded_job *given, const fix_catalogue *catalogue,
                             combination chosen, command_context *context)
{
    fix_changes changes;
    text diff = {0};
    ww_status status = fixes_apply(catalogue, chosen, &changes);
    /* A shape in the recipe would also keep a main() that gave no launch today from ever running.
     */
    bool keeps_shape_out = given->captured || context->missed_launch.size > 0;
    add_recipe(given, keeps_shape_out, &changes);
    if (status == WW_OK)
        status = edits_write_diff(&changes.edits, given->path, &diff);
    if (status == WW_OK)
        status = file_write_text(given->options.patch_path, &diff);
    if (status == WW_OK) {
        result_set(context->result, "patch",
                   describe_patch(given, &changes.options, keeps_shape_out, diff.size == 0));
        note_new_shape(given, &changes, &context->findings);
    }
    text_free(&diff);
    fix_changes_free(&changes);
    return status;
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
    if (!has_gpu) {
        advise_without_gpu(state, given);
        return WW_OK;
    }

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

    WW_TRY(fix_trials_search(&state->trials));
    double quick_ns = search->known.items[0].time_ns;
    diagnosis_name_causes(&state->known, context, given, &state->costs, quick_ns);
    step_advise(context, given, first, quick_ns, &state->costs, &state->known.counts);
    WW_TRY(winners_confirm(&state->trials, &state->costs, &state->known, median_ns));
    diagnosis_describe_headroom(&state->known, &state->costs, *median_ns, context->result);
    result_set(context->result, "measured", json_true());
    context->is_complete = true;
    if (!given->options.patch_path)
        return WW_OK;
    return write_patch(given, &state->trials.catalogue,
                       given->options.allows_rounding ? search->fastest : search->identical,
                       context);
}

ww_status explain_job(command_context *context, const command_request *typed, double *median_ns)
{
    explanation *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->context = context;
    state->trials = (fix_trials){.context = context, .base = &state->base};
    *median_ns = NAN;
    ww_status status = explain(state, typed, median_ns);
    launch_counts_free(&state->known.counts);
    checker_free(&state->quick.tool);
    fix_trials_free(&state->trials);
    baseline_free(&state->base);
    free(state);
    return status;
}

static ww_status explain_command(command_context *context, const command_request *typed)
{
    return explain_job(context, typed, &(double){0});
}

const workflow explain_workflow = {"explain", explain_command};
