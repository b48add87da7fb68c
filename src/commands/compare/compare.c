/* `compare`: kernels side by side on the same inputs, or two saved runs. */
#include "check/quick_check.h"
#include "commands/compare/entries.h"
#include "commands/sweep.h"
#include "verify/verify.h"

#include <math.h>
#include <string.h>

/* A 95% interval takes six rounds. */
enum { MOST_ENTRIES = 32, FEWEST_ROUNDS = 6 };

typedef struct contest {
    size_t count;
    compare_entry entries[MOST_ENTRIES];
    json_t *checks[MOST_ENTRIES];
    bool has_bug[MOST_ENTRIES];
    ww_timing timings[MOST_ENTRIES];
    verification *check;
    bool has_strays; /* and so nothing is run */
} contest;

static json_t *add_entry(json_t *result, const char *name, json_t *time, summary ratio)
{
    json_t *entry =
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:s, s:o}", "name", result_string(name), "median_ns",
                  result_figure(result_figure_at(time, "median_ns")), "ratio",
                  result_figure(ratio.median), "ratio_low", result_figure(ratio.low), "ratio_high",
                  result_figure(ratio.high), "verdict", ratio_verdict(ratio), "time", time);
    json_array_append_new(result_at(result, "entries"), entry);
    return entry;
}

static void take_bugs(json_t *result, const char *name, const json_t *report)
{
    const json_t *findings = result_at(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *found = json_array_get(findings, i);
        if (finding_is_advice(found))
            continue;
        result_set(found, "entry", result_string(name));
        result_set(
            found, "message",
            result_printf("in the entry `%s`, %s", name, result_string_at(found, "message")));
        json_array_append(result_at(result, "findings"), found);
    }
}

static ww_status load_run(const char *path, json_t **run)
{
    text contents = {0};
    json_error_t error;
    ww_status status = file_read(path, 1 << 30, &contents);
    size_t mark = utf8_mark_size(text_string(&contents), contents.size);
    *run = status == WW_OK
               ? json_loadb(text_string(&contents) + mark, contents.size - mark, 0, &error)
               : NULL;
    text_free(&contents);
    WW_TRY(status);
    if (!*run)
        return FAIL(WW_ERROR_FILE, "%s:%d: not JSON: %s", path, error.line, error.text);
    if (result_figure_at(*run, "format") > RESULT_FORMAT)
        return FAIL(WW_ERROR_FILE, "%s is from a later warpwatch", path);
    if (!string_equal(result_string_at(*run, "kind"), "run") ||
        !(result_figure_at(*run, "time.median_ns") > 0))
        return FAIL(WW_ERROR_FILE,
                    "%s holds no time: it must come from `warpwatch run --json`, with no --sweep",
                    path);
    return WW_OK;
}

static summary saved_time(const json_t *run)
{
    return (summary){result_figure_at(run, "time.median_ns"), result_figure_at(run, "time.low_ns"),
                     result_figure_at(run, "time.high_ns"),
                     result_figure_at(run, "time.confidence")};
}

static void add_saved_entry(json_t *result, const char *path, const json_t *first,
                            const json_t *run)
{
    static const char *const conditions[][2] = {{"device.name", "device"},
                                                {"job.inputs_hash", "inputs"},
                                                {"time.clock", "clock"},
                                                {"time.cache", "cache state"}};
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (!string_equal(result_string_at(first, conditions[i][0]),
                          result_string_at(run, conditions[i][0])))
            result_note(result,
                        "the runs differ in their %s, so the ratio is not the kernels' alone",
                        conditions[i][1]);
    summary ratio =
        run == first ? (summary){1, 1, 1, 1} : ratio_unpaired(saved_time(run), saved_time(first));
    json_t *entry = add_entry(result, path, json_incref(result_at(run, "time")), ratio);
    json_object_set(entry, "check", result_at(run, "check"));
    /* The later runs may be what mends the first. */
    if (run == first)
        return;
    if (result_has_mismatch(run))
        json_object_set(result, "check", result_at(run, "check"));
    take_bugs(result, path, run);
}

static ww_status compare_saved(json_t *result, const settings *typed)
{
    json_t *first = NULL;
    ww_status status = WW_OK;
    for (const setting *each = NULL;
         status == WW_OK && (each = settings_next(typed, OPTION_OPERAND, each));) {
        json_t *run;
        status = load_run(each->value, &run);
        if (!first)
            first = json_incref(run);
        if (status == WW_OK)
            add_saved_entry(result, each->value, first, run);
        json_decref(run);
    }
    json_decref(first);
    return status;
}

/* Builds of one capture may name and type its arrays differently, so each is held by itself to what
 * the program got. */
static ww_status judge_entry(command_context *context, const contest *state, compare_entry *entry,
                             json_t **described)
{
    if (entry == state->entries || !entry->read.captured || !state->check->rules.has_expectations)
        return legacy_verification_judge(state->check, &entry->bound.kernel, entry->bound.built,
                                         entry->partners, described);
    verification *own;
    WW_TRY(verification_create(context, &entry->bound.kernel, NULL, &own));
    verification_prepare(own);
    ww_status status =
        legacy_verification_judge(own, &entry->bound.kernel, entry->bound.built, NULL, described);
    verification_free(own);
    return status;
}

static ww_status check_entries(command_context *context, contest *state)
{
    compare_entry *first = &state->entries[0];
    WW_TRY(verification_create(context, &first->bound.kernel, first->bound.built, &state->check));
    verification_prepare(state->check);
    for (size_t i = 0; i < state->count; i++) {
        compare_entry *entry = &state->entries[i];
        if (i == 0 && state->check->kind == ORACLE_BASELINE)
            state->checks[i] = describe_unchecked("the others are checked against it");
        else
            WW_TRY(judge_entry(context, state, entry, &state->checks[i]));
        if (state->has_bug[i])
            check_withhold_pass(state->checks[i]);
        bool is_wrong = string_equal(result_string_at(state->checks[i], "verdict"), "mismatch");
        bool is_empty = result_at(state->checks[i], "is_empty") != NULL;
        bool has_empty = result_at(context->result, "check.is_empty") != NULL;
        if (!result_has_mismatch(context->result) &&
            (is_wrong || (!has_empty && (is_empty || i == 1))))
            json_object_set(context->result, "check", state->checks[i]);
    }
    return WW_OK;
}

/* Equal outputs are no proof: dropping a barrier or a guard often changes none. */
static ww_status check_accesses(command_context *context, contest *state)
{
    const loaded_job *kernels[MOST_ENTRIES];
    json_t *reports[MOST_ENTRIES];
    for (size_t i = 0; i < state->count; i++)
        kernels[i] = &state->entries[i].bound.kernel;
    WW_TRY(legacy_quick_check_several(context, kernels, state->count, reports));
    for (size_t i = 0; i < state->count; i++) {
        state->has_strays |= json_is_true(result_at(reports[i], "has_strays"));
        state->has_bug[i] = result_has_failed(reports[i]);
        take_bugs(context->result, state->entries[i].name, reports[i]);
        result_take_notes(context->result, reports[i]);
        json_decref(reports[i]);
    }
    return WW_OK;
}

static ww_status describe_entries(const contest *state, json_t *result)
{
    const ww_timing *first = &state->timings[0];
    for (size_t i = 0; i < state->count; i++) {
        const ww_timing *timing = &state->timings[i];
        summary ratio = {1, 1, 1, 1};
        if (state->has_strays)
            ratio = (summary){NAN, NAN, NAN, 0};
        else if (i > 0)
            WW_TRY(ratio_paired(timing->samples_ns.items, first->samples_ns.items,
                                first->samples_ns.count, &ratio));
        json_t *entry = add_entry(result, state->entries[i].name, describe_timing(timing), ratio);
        json_t *described = result_create("run");
        loaded_job_describe(&state->entries[i].bound.kernel, described);
        json_object_set(entry, "kernel", result_at(described, "kernel"));
        json_object_set(entry, "launch", result_at(described, "launch"));
        json_object_set(entry, "check", state->checks[i]);
        if (i == 0)
            json_object_set(result, "arguments", result_at(described, "arguments"));
        result_take_notes(result, described);
        json_array_extend(result_at(result, "findings"), result_at(described, "findings"));
        json_decref(described);
        result_note_lines(result, timing->facts.warnings);
    }
    return WW_OK;
}

static void leave_unrun(command_context *context, contest *state)
{
    for (size_t i = 0; i < state->count; i++)
        state->checks[i] = describe_unchecked("an entry goes out of bounds");
    json_object_set(context->result, "check", state->checks[0]);
    result_note(context->result, "nothing is timed where an entry goes out of bounds");
}

static ww_status run_entries(command_context *context, contest *state, const sampling_plan *plan)
{
    trial *trials[MOST_ENTRIES];
    for (size_t i = 0; i < state->count; i++) {
        variant *bound = &state->entries[i].bound;
        if (variant_run(bound, NULL, &context->device) != WW_OK)
            return FAIL(bound->status, "%s: %s", state->entries[i].name,
                        text_string(&bound->error));
        trials[i] = &bound->built->run;
    }
    WW_TRY(check_entries(context, state));
    context_progress(context, "timing");
    return trial_sample(trials, state->count, plan, state->timings);
}

static ww_status compare_kernels(command_context *context, const settings *typed, contest *state)
{
    for (const setting *each = NULL; (each = settings_next(typed, OPTION_OPERAND, each));)
        WW_TRY(entry_read(each->value, typed, state->entries, &state->entries[state->count++]));
    WW_TRY(context_choose_device(context, &state->entries[0].read.words));
    context_progress(context, "compiling");
    WW_TRY(entries_prepare(state->entries, state->count, typed, &context->device.device));
    sampling_plan plan;
    WW_TRY(loaded_job_read_timing(&state->entries[0].bound.kernel, &context->device, &plan));
    plan.fewest_samples = FEWEST_ROUNDS;
    WW_TRY(check_accesses(context, state));
    if (state->has_strays)
        leave_unrun(context, state);
    else
        WW_TRY(run_entries(context, state, &plan));
    return describe_entries(state, context->result);
}

static ww_status compare_live(command_context *context, const settings *typed)
{
    contest *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    ww_status status = compare_kernels(context, typed, state);
    verification_free(state->check);
    for (size_t i = 0; i < state->count; i++) {
        json_decref(state->checks[i]);
        timing_release(&state->timings[i]);
        entry_free(&state->entries[i]);
    }
    free(state);
    return status;
}

/* Infinite if there is none. */
static ww_status read_limit(const settings *typed, double *largest_ratio)
{
    const setting *given = settings_find(typed, OPTION_FAIL_SLOWER);
    *largest_ratio = INFINITY;
    if (!given)
        return WW_OK;
    char *end;
    double percent = strtod(given->value, &end);
    if (end == given->value || !(percent >= 0) || !string_equal(end, "%"))
        return setting_blame(given,
                             FAIL(WW_ERROR_ARGUMENT, "write it as a percentage, such as 5%%"));
    *largest_ratio = 1 + percent / 100;
    return WW_OK;
}

/* Noise must not fail a build, so the interval too has to say slower, if there is one. */
static void find_regressions(json_t *result, double largest_ratio)
{
    const json_t *entries = result_at(result, "entries");
    for (size_t i = 1; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        double ratio = result_figure_at(entry, "ratio");
        if (ratio > largest_ratio && !(result_figure_at(entry, "ratio_low") <= 1))
            result_add_finding(result, finding_at("regression", SEVERITY_ERROR, NULL, 0),
                               "%s is %.1f%% slower, and the limit is %g%%",
                               result_string_at(entry, "name"), 100 * (ratio - 1),
                               100 * (largest_ratio - 1));
    }
}

static ww_status compare(command_context *context, const settings *typed)
{
    size_t count = 0;
    size_t saved_count = 0;
    for (const setting *each = NULL; (each = settings_next(typed, OPTION_OPERAND, each)); count++)
        saved_count += string_ends(each->value, ".json");
    if (count < 2 || count > MOST_ENTRIES)
        return FAIL(WW_ERROR_ARGUMENT, "name from 2 to %d kernels, or saved runs; --help shows how",
                    MOST_ENTRIES);
    if (saved_count > 0 && (saved_count < count || settings_find(typed, OPTION_SWEEP)))
        return FAIL(WW_ERROR_ARGUMENT,
                    "saved runs can only be compared with each other, as they are");
    double largest_ratio;
    WW_TRY(read_limit(typed, &largest_ratio));
    result_set(context->result, "entries", json_array());
    WW_TRY(saved_count > 0 ? compare_saved(context->result, typed) : compare_live(context, typed));
    find_regressions(context->result, largest_ratio);
    return WW_OK;
}

ww_status workflow_compare(const workflow_host *host, const settings *typed, json_t **result)
{
    return sweep_or_once(host, "compare", compare, typed, result);
}
