/* `explain`: find what may be slow, and prove each fix by measuring it. */
#include "commands/explain/explain.h"

#include "base/units.h"
#include "commands/launch_findings.h"
#include "commands/steps.h"
#include "verify/verify.h"

#include <math.h>
#include <string.h>

static void describe_unmeasured(json_t *result)
{
    result_set(result, "measured", json_false());
    result_set(result, "identical", describe_no_gain(NAN));
    result_set(result, "fastest", describe_no_gain(NAN));
}

/* Bugs, and the access patterns that only the checker sees. */
static ww_status check_accesses(explanation *state)
{
    context_progress(state->context, "checking its accesses");
    ww_status status = state->quick.is_built ? loaded_job_fill(&state->given) : WW_OK;
    if (status == WW_OK)
        legacy_quick_check_run(&state->quick, state->context, &state->given, true);
    shared_memory_free(&state->given.inputs);
    return status;
}

static ww_status build(explanation *state, const device_info *device)
{
    WW_TRY(step_compile(&state->given, device, &state->quick));
    return step_bind(&state->given, device, &state->quick);
}

/* A CPU's times say nothing of a GPU's, so nothing is run. */
static ww_status explain_without_gpu(explanation *state)
{
    json_t *result = state->context->result;
    device_info absent_gpu = state->context->device.device;
    FORMAT(absent_gpu.kind, "cuda");
    absent_gpu.architecture = NOMINAL_ARCHITECTURE;
    ww_status status = build(state, &absent_gpu);
    if (status == WW_ERROR_DEVICE) {
        result_note(result, "only the launch shape was examined, since the other rules need NVRTC");
        status = build(state, &state->context->device.device);
    }
    WW_TRY(status);
    step_describe(state->context, &state->given);
    WW_TRY(check_accesses(state));
    launch_findings_add_static(&state->given, result);
    describe_unmeasured(result);
    if (settings_find(&state->given.words, OPTION_PATCH))
        result_note(result, "no patch was written, since no fix was measured");
    return WW_OK;
}

/* Fixes are compared with the job as given, so that has to be right where it can be known. */
static ww_status check_baseline(explanation *state)
{
    if (!state->rules.reference && !state->rules.has_expectations)
        return WW_OK;
    verification *check;
    json_t *described;
    WW_TRY(verification_create(state->context, &state->baseline.kernel, NULL, &check));
    verification_prepare(check);
    ww_status status = legacy_verification_judge(check, &state->baseline.kernel,
                                                 state->baseline.built, NULL, &described);
    if (status == WW_OK)
        result_set(state->context->result, "check", described);
    verification_free(check);
    return status;
}

static json_t *find_finding(const json_t *result, const char *rule)
{
    const json_t *findings = result_at(result, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (string_equal(result_string_at(json_array_get(findings, i), "rule"), rule))
            return json_array_get(findings, i);
    return NULL;
}

/* Pinned memory changes the copies and not the kernel, so it stands apart from the other fixes. */
static void try_pinned_memory(explanation *state)
{
    json_t *found = find_finding(state->context->result, "copy-dominates");
    copy_times times;
    if (!found || costs_time_copies(&state->baseline.built->run, &times) != WW_OK)
        return;
    result_set(state->context->result, "copies",
               json_pack("{s:f, s:f, s:f}", "pageable_ns", times.pageable_ns, "pinned_ns",
                         times.pinned_ns, "pinning_ns", times.pinning_ns));
    result_set(found, "fix", json_string("pinned-memory"));
}

/* What was tried in vain is no advice, and neither is anything about a kernel at its ceiling. */
static void drop_idle_findings(json_t *result)
{
    json_t *findings = result_at(result, "findings");
    for (size_t i = json_array_size(findings); i > 0; i--) {
        const json_t *found = json_array_get(findings, i - 1);
        if (!result_at(found, "fix") &&
            (json_is_true(result_at(result, "at_ceiling")) ||
             string_equal(result_string_at(found, "rule"), "low-occupancy")))
            json_array_remove(findings, i - 1);
    }
}

/* The launch shape and --fast-math go into a recipe at the file's end. */
static void add_recipe(const explanation *state, const settings *extra, edit_list *edits)
{
    const text *source = &state->given.original;
    const char *line_end = edits_line_end(edits);
    text words = {0};
    if (settings_find(&state->given.words, OPTION_KERNEL)) {
        text_add(&words, " -k");
        text_add_shell_word(&words, state->given.images[0]->signature.name);
    }
    settings_write_typed(extra, &words);
    bool ends_line = source->data[source->size - 1] == '\n';
    edits_add(edits, source->data + source->size, 0, "%s// warpwatch:%s%s",
              ends_line ? "" : line_end, text_string(&words), line_end);
    text_free(&words);
}

static json_t *describe_patch_command(const loaded_job *patched, const char *patch_path)
{
    if (setting_is_held(settings_find(&patched->typed, OPTION_OPERAND)))
        return json_null();
    text command = {0};
    text_add(&command, "patch --binary");
    text_add_shell_word(&command, patched->path);
    text_add_shell_word(&command, patch_path);
    json_t *described = result_string(text_string(&command));
    text_free(&command);
    return described;
}

static ww_status write_patch(const explanation *state, const char *path)
{
    bool allows_rounding = settings_find(&state->given.words, OPTION_ALLOW_ROUNDING) != NULL;
    edit_list edits = {.source = text_span(&state->given.original)};
    settings extra = {0};
    text diff = {0};
    ww_status status = fixes_apply(
        &state->catalogue, allows_rounding ? state->search.fastest : state->search.identical,
        &edits, &extra);
    /* A capture's shape suits its own data alone, so it goes into the command and not the file. */
    bool has_recipe = !state->given.captured;
    const setting *fast_math = settings_find(&extra, OPTION_FAST_MATH);
    if (extra.count > 0 && has_recipe)
        add_recipe(state, &extra, &edits);
    else if (fast_math)
        add_recipe(state, &(settings){.items = (setting[]){*fast_math}, .count = 1}, &edits);
    if (status == WW_OK)
        status = edits_write_diff(&edits, state->given.path, &diff);
    if (status == WW_OK)
        status = file_write_text(path, &diff);
    json_t *command = describe_run_command(&state->given.typed, &extra);
    if (!has_recipe) {
        text words = {0};
        text_add(&words, json_string_value(command));
        settings_write_typed(&extra, &words);
        json_string_set(command, text_string(&words));
        text_free(&words);
    }
    result_set(state->context->result, "patch",
               json_pack("{s:o, s:b, s:o, s:o}", "file", result_string(path), "empty",
                         diff.size == 0, "apply", describe_patch_command(&state->given, path),
                         "command", command));
    if (status != WW_OK)
        json_object_del(state->context->result, "patch");
    text_free(&diff);
    settings_free(&extra);
    edits_free(&edits);
    return status;
}

static ww_status search_fixes(explanation *state)
{
    command_context *context = state->context;
    const trial *baseline = &state->baseline.built->run;
    source_input original = state->given.request.source;
    original.contents = text_span(&state->given.original);
    fixes_find((fix_target){original, &state->given.words, &state->given.work,
                            &context->device.device, baseline->facts.resources.registers},
               &state->catalogue);
    if (!state->catalogue.slice.entry && !state->given.is_compiled)
        result_note(context->result, "the kernel's own text is not in %s, so no edit was tried",
                    state->given.path);

    fix_search *search = &state->search;
    *search = (fix_search){.measure = explanation_measure, .context = state};
    memcpy(search->form_counts, state->catalogue.form_counts, sizeof search->form_counts);
    WW_TRY(fix_search_run(search));
    launch_findings_add(&state->given, baseline, search->known.items[0].time_ns, &state->costs,
                        context->result);
    WW_TRY(explanation_conclude(state));
    try_pinned_memory(state);
    drop_idle_findings(context->result);
    result_set(context->result, "measured", json_true());
    const char *patch = settings_value(&state->given.words, OPTION_PATCH);
    context->is_complete = true;
    return patch ? write_patch(state, patch) : WW_OK;
}

static ww_status explain(explanation *state, const settings *typed)
{
    command_context *context = state->context;
    const char *path;
    WW_TRY(loaded_job_path(typed, &path));
    const char *patch = settings_value(typed, OPTION_PATCH);
    if (patch && string_equal(patch, "-"))
        return FAIL(WW_ERROR_ARGUMENT, "--patch needs the name of a file");
    WW_TRY(loaded_job_read(path, typed, &state->given));
    const setting *iterations = settings_find(&state->given.words, OPTION_ITERATIONS);
    if (settings_find(&state->given.words, OPTION_THEN) ||
        (iterations && !string_equal(iterations->value, "1")))
        return FAIL(WW_ERROR_ARGUMENT,
                    "`explain` works on one launch, and this job has several\n"
                    "  choose a kernel with -k, with no --then and with --iterations 1; `tune` and "
                    "`compare` take whole jobs");
    WW_TRY(context_choose_device(context, &state->given.words));
    context_progress(context, "compiling");
    if (state->given.is_compiled)
        result_note(context->result, "fixes other than launch shapes need the kernel's source%s",
                    state->given.captured ? ", which --source gives" : "");
    if (patch && state->given.is_compiled)
        return FAIL(WW_ERROR_ARGUMENT, "--patch needs source, and %s is compiled code", path);
    if (context->device.device.is_host)
        return explain_without_gpu(state);

    WW_TRY(build(state, &context->device.device));
    WW_TRY(loaded_job_read_timing(&state->given, &context->device, &state->plan));
    WW_TRY(costs_read(&state->given, &state->costs));
    WW_TRY(expectations_read(&state->given, &state->rules));
    step_describe(context, &state->given);
    WW_TRY(check_accesses(state));
    if (!result_has_failed(context->result)) {
        context_progress(context, "running it as given");
        WW_TRY(explanation_run_baseline(state));
        WW_TRY(check_baseline(state));
    }
    if (result_has_failed(context->result)) {
        describe_unmeasured(context->result);
        return WW_OK;
    }
    costs_count(&state->costs, &state->baseline.built->run);
    costs_get_ceilings(&state->costs, context);
    return search_fixes(state);
}

static ww_status explain_once(command_context *context, const command_request *typed)
{
    explanation *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->context = context;
    ww_status status = explain(state, typed);
    checker_free(&state->quick.tool);
    free(state->tried.items);
    fix_search_free(&state->search);
    fixes_free(&state->catalogue);
    rerun_free(&state->widened);
    rerun_free(&state->poisoned);
    variation_free(&state->varied);
    variant_free(&state->reseeded);
    variant_free(&state->baseline);
    expectations_free(&state->rules);
    loaded_job_free(&state->given);
    free(state);
    return status;
}

const workflow explain_workflow = {"explain", explain_once};
