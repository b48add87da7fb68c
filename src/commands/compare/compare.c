/* `compare`: kernels side by side on the same inputs, or saved runs. */
#include "check/quick_check.h"
#include "commands/commands.h"
#include "commands/compare/entries.h"
#include "commands/compare/program_entries.h"
#include "commands/parts.h"
#include "load/compile_and_bind.h"
#include "load/job_description.h"
#include "verify/verify.h"

#include <math.h>

/* A 95% interval takes six rounds. */
enum { MOST_ENTRIES = 32, FEWEST_ROUNDS = 6 };

static const summary ratio_to_itself = {1, 1, 1, 1};

/* What a time depends on, besides the kernel. */
static const struct {
    const char *path;
    const char *name;
} conditions[] = {{"device.name", "device"},
                  {"job.inputs_hash", "inputs"},
                  {"time.clock", "clock"},
                  {"time.cache", "cache state"}};

/* A result of `run --json`. Zeroed is empty. */
typedef struct saved_run {
    summary time_ns;
    bool has_mismatch;
    finding_list findings;
    const char *conditions[COUNT_OF(conditions)];
    json_t *time, *check; /* only to be shown again */
    json_t *document;     /* which holds them all */
} saved_run;

typedef struct compare_state {
    command_context *context;
    size_t count;
    const char *names[MOST_ENTRIES];
    summary ratios[MOST_ENTRIES]; /* of each one's time to the first's */
    json_t *described;            /* the result's `entries` */

    saved_run saved[MOST_ENTRIES];

    /* For entries that are kernels. */
    compare_entry entries[MOST_ENTRIES];
    bool has_bug[MOST_ENTRIES];
    bool is_out_of_bounds; /* one of them is, and so none is launched */
    verification *verifier;
    verification_outcome outcomes[MOST_ENTRIES];
    ww_timing timings[MOST_ENTRIES];
} compare_state;

/* Takes the reference of `time`. */
static json_t *describe_entry(compare_state *state, size_t index, double median_ns, json_t *time)
{
    summary ratio = state->ratios[index];
    json_t *entry =
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:s, s:o}", "name", result_string(state->names[index]),
                  "median_ns", result_figure(median_ns), "ratio", result_figure(ratio.median),
                  "ratio_low", result_figure(ratio.low), "ratio_high", result_figure(ratio.high),
                  "verdict", ratio_verdict(ratio), "time", time);
    json_array_append_new(state->described, entry);
    return entry;
}

static void take_bugs(compare_state *state, size_t index, const finding_list *own)
{
    for (size_t i = 0; i < own->count; i++) {
        finding found = own->items[i];
        found.entry = state->names[index];
        if (found.severity != SEVERITY_ADVICE)
            findings_add(&state->context->findings, found, "in the entry `%s`, %s", found.entry,
                         found.message);
    }
}

static ww_status parse(const char *path, const text *contents, json_t **document)
{
    json_error_t error;
    size_t mark = utf8_mark_size(text_string(contents), contents->size);
    *document = json_loadb(text_string(contents) + mark, contents->size - mark, 0, &error);
    if (!*document)
        return FAIL(WW_ERROR_FILE, "%s:%d: not JSON: %s", path, error.line, error.text);
    if (result_figure_at(*document, "format") > RESULT_FORMAT)
        return FAIL(WW_ERROR_FILE, "%s is from a later warpwatch", path);
    return WW_OK;
}

static ww_status read_saved_run(const char *path, saved_run *read)
{
    text contents = {0};
    ww_status status = file_read(path, 1 << 30, &contents);
    if (status == WW_OK)
        status = parse(path, &contents, &read->document);
    text_free(&contents);
    WW_TRY(status);

    const json_t *document = read->document;
    read->time = result_at(document, "time");
    read->check = result_at(document, "check");
    read->time_ns = (summary){
        result_figure_at(read->time, "median_ns"), result_figure_at(read->time, "low_ns"),
        result_figure_at(read->time, "high_ns"), result_figure_at(read->time, "confidence")};
    read->has_mismatch = string_equal(result_string_at(read->check, "verdict"), "mismatch");
    findings_read(&read->findings, document);
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        read->conditions[i] = result_string_at(document, conditions[i].path);
    if (!string_equal(result_string_at(document, "kind"), "run") || !(read->time_ns.median > 0))
        return FAIL(WW_ERROR_FILE,
                    "%s holds no time: it must come from `warpwatch run --json`, with no --sweep",
                    path);
    return WW_OK;
}

static ww_status compare_saved_runs(compare_state *state)
{
    command_context *context = state->context;
    const saved_run *first = &state->saved[0];
    for (size_t i = 0; i < state->count; i++) {
        saved_run *run = &state->saved[i];
        WW_TRY(read_saved_run(state->names[i], run));
        for (size_t j = 0; j < COUNT_OF(conditions); j++)
            if (!string_equal(first->conditions[j], run->conditions[j]))
                findings_note(&context->findings,
                              "the runs differ in their %s, so the ratio is not the kernels' alone",
                              conditions[j].name);
        state->ratios[i] = i == 0 ? ratio_to_itself : ratio_unpaired(run->time_ns, first->time_ns);
        json_t *entry = describe_entry(state, i, run->time_ns.median, json_incref(run->time));
        json_object_set(entry, "check", run->check);
        /* The later runs may be what mends the first. */
        if (i == 0)
            continue;
        if (run->has_mismatch)
            json_object_set(context->result, "check", run->check);
        context->has_mismatch |= run->has_mismatch;
        take_bugs(state, i, &run->findings);
    }
    return WW_OK;
}

/* Equal outputs are no proof: dropping a barrier or a guard often changes none. */
static ww_status check_for_bugs(compare_state *state)
{
    const loaded_job *kernels[MOST_ENTRIES];
    check_report reports[MOST_ENTRIES];
    for (size_t i = 0; i < state->count; i++)
        kernels[i] = &state->entries[i].bound.kernel;
    WW_TRY(quick_check_several(state->context, kernels, state->count, reports));
    for (size_t i = 0; i < state->count; i++) {
        state->is_out_of_bounds |= reports[i].has_strays;
        state->has_bug[i] = findings_have_error(&reports[i].findings);
        take_bugs(state, i, &reports[i].findings);
        findings_add_notes(&state->context->findings, &reports[i].findings);
        findings_free(&reports[i].findings);
    }
    return WW_OK;
}

static void leave_unmeasured(compare_state *state)
{
    for (size_t i = 0; i < state->count; i++) {
        outcome_set(&state->outcomes[i], VERDICT_UNCHECKED, "an entry goes out of bounds");
        state->ratios[i] = (summary){NAN, NAN, NAN, 0};
    }
    outcome_report(&state->outcomes[0], state->context);
    findings_note(&state->context->findings, "nothing is timed where an entry goes out of bounds");
}

/* Builds of one capture may name and type its arrays differently, so each is verified by itself
 * against what the program got. */
static ww_status verify_entry(compare_state *state, size_t index)
{
    compare_entry *entry = &state->entries[index];
    variant *bound = &entry->bound;
    verification_outcome *outcome = &state->outcomes[index];
    if (index == 0 && state->verifier->kind == ORACLE_BASELINE) {
        outcome_set(outcome, VERDICT_UNCHECKED, "the others are checked against it");
        return WW_OK;
    }
    if (index == 0 || !capture_is_from_folder(entry->read.captured) ||
        !state->verifier->rules.has_expectations)
        return verification_judge(state->verifier, &bound->kernel, bound->built, entry->partners,
                                  outcome);
    return verification_judge_once(state->context, bound, outcome);
}

/* The whole has the first mismatch, else the first empty outcome, else the second entry's. */
static ww_status verify(compare_state *state)
{
    variant *first = &state->entries[0].bound;
    WW_TRY(verification_create(state->context, &first->kernel, first->built, &state->verifier));
    verification_prepare(state->verifier);
    for (size_t i = 0; i < state->count; i++) {
        WW_TRY(verify_entry(state, i));
        if (state->has_bug[i])
            outcome_withhold_pass(&state->outcomes[i]);
    }
    const verification_outcome *whole = &state->outcomes[1];
    for (size_t i = state->count; i-- > 0;) {
        const verification_outcome *own = &state->outcomes[i];
        if (own->verdict >= VERDICT_EMPTY && own->verdict >= whole->verdict)
            whole = own;
    }
    outcome_report(whole, state->context);
    return WW_OK;
}

static ww_status time_in_rounds(compare_state *state, sampling_plan *plan)
{
    trial *trials[MOST_ENTRIES];
    for (size_t i = 0; i < state->count; i++)
        trials[i] = &state->entries[i].bound.built->run;
    context_progress(state->context, "timing");
    plan->fewest_samples = FEWEST_ROUNDS;
    WW_TRY(trial_sample(trials, state->count, plan, state->timings));
    const ww_timing *first = &state->timings[0];
    state->ratios[0] = ratio_to_itself;
    for (size_t i = 1; i < state->count; i++)
        WW_TRY(ratio_paired(state->timings[i].samples_ns.items, first->samples_ns.items,
                            first->samples_ns.count, &state->ratios[i]));
    return WW_OK;
}

static void describe_kernels(compare_state *state)
{
    command_context *context = state->context;
    for (size_t i = 0; i < state->count; i++) {
        const ww_timing *timing = &state->timings[i];
        double median_ns = timing->samples_ns.count > 0 ? timing->facts.time_ns.median : NAN;
        json_t *entry = describe_entry(state, i, median_ns, describe_timing(timing));
        json_t *described = result_create("run");
        loaded_job_describe(&state->entries[i].bound.kernel, described, &context->findings);
        json_object_set(entry, "kernel", result_at(described, "kernel"));
        json_object_set(entry, "launch", result_at(described, "launch"));
        if (result_at(described, "main"))
            json_object_set(entry, "main", result_at(described, "main"));
        result_set(entry, "check", outcome_describe(&state->outcomes[i]));
        if (i == 0)
            json_object_set(context->result, "arguments", result_at(described, "arguments"));
        json_decref(described);
        findings_note_lines(&context->findings, timing->facts.warnings);
    }
}

static ww_status compare_kernels(compare_state *state, const command_request *typed)
{
    command_context *context = state->context;
    compare_entry *first = &state->entries[0];
    sampling_plan plan;

    for (size_t i = 0; i < state->count; i++)
        WW_TRY(entry_read(state->names[i], typed, first, &state->entries[i]));
    WW_TRY(program_entries_take_launches(context, state->entries, state->count));
    WW_TRY(context_choose_device(context, &first->read.options));
    context_progress(context, "compiling");
    WW_TRY(entries_build(state->entries, state->count, typed, &context->device.device));
    WW_TRY(loaded_job_read_timing(&first->bound.kernel, &context->device, &plan));
    WW_TRY(check_for_bugs(state));
    if (state->is_out_of_bounds) {
        leave_unmeasured(state);
    } else {
        WW_TRY(entries_launch(state->entries, state->count, &context->device));
        WW_TRY(verify(state));
        WW_TRY(time_in_rounds(state, &plan));
    }
    describe_kernels(state);
    return WW_OK;
}

static ww_status read_names(compare_state *state, const command_request *typed, bool *are_saved)
{
    size_t saved_count = 0;
    const setting *each = typed->operands;
    for (; each && state->count < MOST_ENTRIES; each = each->next) {
        state->names[state->count++] = each->value;
        saved_count += string_ends(each->value, ".json");
    }
    if (state->count < 2 || each)
        return FAIL(WW_ERROR_ARGUMENT, "name from 2 to %d kernels, or saved runs; --help shows how",
                    MOST_ENTRIES);
    *are_saved = saved_count > 0;
    if (*are_saved && (saved_count < state->count || typed->swept))
        return FAIL(WW_ERROR_ARGUMENT,
                    "saved runs can only be compared with each other, as they are");
    return WW_OK;
}

/* Infinite if there is none. */
static ww_status read_limit(const setting *given, double *largest_ratio)
{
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
static void find_regressions(compare_state *state, double largest_ratio)
{
    for (size_t i = 1; i < state->count; i++) {
        summary ratio = state->ratios[i];
        if (isfinite(ratio.median) && ratio.median > largest_ratio && !(ratio.low <= 1))
            findings_add(&state->context->findings,
                         finding_at("regression", SEVERITY_ERROR, NULL, 0),
                         "%s is %.1f%% slower, and the limit is %g%%", state->names[i],
                         100 * (ratio.median - 1), 100 * (largest_ratio - 1));
    }
}

static ww_status compare(compare_state *state, const command_request *typed)
{
    bool are_saved;
    double largest_ratio;
    WW_TRY(read_names(state, typed, &are_saved));
    WW_TRY(read_limit(typed->fail_slower, &largest_ratio));
    WW_TRY(are_saved ? compare_saved_runs(state) : compare_kernels(state, typed));
    find_regressions(state, largest_ratio);
    return WW_OK;
}

static ww_status compare_once(command_context *context, const command_request *typed)
{
    compare_state *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->context = context;
    state->described = json_array();
    result_set(context->result, "entries", state->described);
    ww_status status = compare(state, typed);
    verification_free(state->verifier);
    for (size_t i = 0; i < state->count; i++) {
        findings_free(&state->saved[i].findings);
        json_decref(state->saved[i].document);
        outcome_free(&state->outcomes[i]);
        timing_release(&state->timings[i]);
        entry_free(&state->entries[i]);
    }
    free(state);
    return status;
}

const workflow compare_workflow = {"compare", compare_once};
