/* The fastest few configurations: checked for bugs that outputs do not show, and timed together. */
#include "commands/tune/tune_finals.h"

#include "check/quick_check.h"
#include "commands/tune/sharding.h"

#include <math.h>

enum { MOST_FINALISTS = 8, MOST_FINALS = 3, MOST_SEARCHED_FOR_NO_BUG = 32 };

static const double finalist_margin = 1.08;

typedef struct finals {
    tuning *state;
    bool is_baseline_checked; /* for bugs, which waits until a finalist has one */
    bool has_baseline_bug;
    bool has_one_without_bug; /* looked for only then */
} finals;

typedef struct group {
    size_t count;
    size_t configurations[MOST_FINALISTS];
    variant built[MOST_FINALISTS];
    ww_timing timings[MOST_FINALISTS];
} group;

static tune_record *record_of(const tuning *state, size_t configuration)
{
    tune_record *record = state->records.items;
    while (record->configuration != configuration)
        record++;
    return record;
}

static void clear_group(group *members)
{
    for (size_t i = 0; i < members->count; i++) {
        variant_free(&members->built[i]);
        timing_release(&members->timings[i]);
    }
    members->count = 0;
}

/* Builds them all, and checks those that were not checked before. */
static ww_status check_for_bugs(tuning *state, group *members)
{
    const loaded_job *kernels[MOST_FINALISTS];
    tune_record *records[MOST_FINALISTS];
    check_report reports[MOST_FINALISTS] = {0};
    size_t count = 0;
    tuning_build(state, members->configurations, members->count, members->built);
    for (size_t i = 0; i < members->count; i++) {
        variant *each = &members->built[i];
        WW_TRY(status_raise(&each->outcome));
        records[count] = record_of(state, members->configurations[i]);
        if (records[count]->was_checked)
            continue;
        WW_TRY(variant_fill(each, &state->baseline.kernel));
        kernels[count++] = &each->kernel;
    }
    if (count > 0)
        WW_TRY(quick_check_several(state->context, kernels, count, reports));
    for (size_t i = 0; i < count; i++) {
        records[i]->was_checked = true;
        records[i]->checked = reports[i].findings;
    }
    return WW_OK;
}

static ww_status look_for_one_without_bug(tuning *state, bool *is_found)
{
    const timed_configuration *ranking = state->search.ranking.items;
    size_t count = smaller(state->search.ranking.count, MOST_SEARCHED_FOR_NO_BUG);
    group *next = calloc(1, sizeof *next);
    ww_status status = next ? WW_OK : FAIL_MEMORY();
    for (size_t i = 0; status == WW_OK && i < count && !*is_found; i++) {
        const tune_record *record = record_of(state, ranking[i].configuration);
        if (!record->was_checked) {
            for (size_t j = i; j < smaller(count, i + MOST_FINALISTS); j++)
                next->configurations[next->count++] = ranking[j].configuration;
            status = check_for_bugs(state, next);
            clear_group(next);
        }
        *is_found = status == WW_OK && !findings_have_error(&record->checked);
    }
    free(next);
    return status;
}

/* A bug of the baseline's is reported once. If it is everyone's, nobody is struck out. */
static ww_status check_baseline(finals *judging)
{
    tuning *state = judging->state;
    if (judging->is_baseline_checked)
        return WW_OK;
    check_report report = {0};
    WW_TRY(quick_check_several(state->context, &(const loaded_job *){&state->baseline.kernel}, 1,
                               &report));
    judging->is_baseline_checked = true;
    judging->has_baseline_bug = findings_have_error(&report.findings);
    ww_status status = WW_OK;
    if (judging->has_baseline_bug) {
        status = look_for_one_without_bug(state, &judging->has_one_without_bug);
        findings_note(&report.findings, "the baseline has a bug, %s",
                      judging->has_one_without_bug
                          ? "and the best is chosen from the configurations without one"
                          : "so the configurations that have one too were kept");
        findings_extend(&state->context->findings, &report.findings);
        if (status == WW_OK)
            status = tune_store_put_bugs(&state->store, &report.findings);
    }
    findings_free(&report.findings);
    return status;
}

static void quote_finding(const finding *found, text *quote)
{
    text_clear(quote);
    text_printf(quote, "%s:%d: %s", found->file ? found->file : "", found->line, found->message);
}

static ww_status strike_out(finals *judging, tune_record *record, const finding *error)
{
    WW_TRY(check_baseline(judging));
    if (judging->has_baseline_bug)
        quote_finding(error, &record->bug);
    if (judging->has_baseline_bug && !judging->has_one_without_bug)
        return WW_OK;
    record->status = TRIAL_FAULT;
    record->is_finalist = false;
    quote_finding(error, &record->message);
    tune_record_set_time(record, &(ww_timing){0});
    return tune_search_record(&judging->state->search, record->configuration, NAN);
}

static ww_status check_finalists(finals *judging, group *finalists)
{
    tuning *state = judging->state;
    WW_TRY(check_for_bugs(state, finalists));
    for (size_t i = 0; i < finalists->count; i++) {
        tune_record *record = record_of(state, finalists->configurations[i]);
        const finding *error = findings_of_severity(&record->checked, SEVERITY_ERROR);
        const finding *warning = findings_of_severity(&record->checked, SEVERITY_WARNING);
        if (error)
            WW_TRY(strike_out(judging, record, error));
        else if (warning)
            quote_finding(warning, &record->warning);
        findings_add_notes(&state->context->findings, &record->checked);
        if (error || warning)
            WW_TRY(tune_store_put(&state->store, record));
    }
    return WW_OK;
}

static ww_status time_finalists(tuning *state, group *finalists)
{
    trial *trials[MOST_FINALISTS];
    for (size_t i = 0; i < finalists->count; i++) {
        WW_TRY(variant_run(&finalists->built[i], &state->baseline.kernel, &state->context->device));
        trials[i] = &finalists->built[i].built->run;
    }
    return trial_sample(trials, finalists->count, &state->plan, finalists->timings);
}

/* Finalists from an earlier run lose that rank, unless they are chosen again. */
static ww_status store_finalists(tuning *state, const group *finalists)
{
    FOR_EACH (tune_record, record, state->records) {
        if (record->is_finalist) {
            record->is_finalist = false;
            WW_TRY(tune_store_put(&state->store, record));
        }
    }
    for (size_t i = 0; i < finalists->count; i++) {
        tune_record *record = record_of(state, finalists->configurations[i]);
        record->is_finalist = true;
        tune_record_set_time(record, &finalists->timings[i]);
        findings_note_lines(&state->context->findings, finalists->timings[i].facts.warnings);
        WW_TRY(tune_search_record(&state->search, record->configuration, record->median_ns));
        WW_TRY(tune_store_put(&state->store, record));
    }
    return WW_OK;
}

/* Nothing is timed if the check strikes one out, since others then move up. */
static ww_status hold_final(finals *judging, group *finalists, bool is_timed)
{
    tuning *state = judging->state;
    command_context *context = state->context;
    const timed_configuration *ranking = state->search.ranking.items;
    size_t ranked_count = state->search.ranking.count;
    for (size_t i = 0; i < smaller(MOST_FINALISTS, ranked_count) &&
                       (i < 2 || ranking[i].time_ns < finalist_margin * ranking[0].time_ns);
         i++)
        finalists->configurations[finalists->count++] = ranking[i].configuration;

    context_progress(context, "checking the finalists");
    if (check_finalists(judging, finalists) != WW_OK)
        findings_note(&context->findings, "the finalists could not be checked for bugs: %s",
                      ww_last_error());
    if (!is_timed || state->search.ranking.count < ranked_count)
        return WW_OK;

    context_progress(context, "timing the finalists");
    int lock = device_lock(&context->device.device);
    ww_status status = time_finalists(state, finalists);
    device_unlock(lock);
    if (status == WW_OK)
        return store_finalists(state, finalists);
    findings_note(&context->findings, "the finalists could not be timed again: %s",
                  ww_last_error());
    return WW_OK;
}

/* If the finalists turn out slower than one that was left out, that one gets its chance. After the
 * last final, such a one is only checked. */
ww_status tuning_hold_finals(tuning *state)
{
    finals judging = {.state = state};
    /* A search that is resumed does not meet again those that an earlier one struck out. */
    for (size_t i = 0; i < state->records.count; i++)
        if (tune_record_was_struck_out(&state->records.items[i]))
            WW_TRY(check_baseline(&judging));

    const tune_search *search = &state->search;
    group *finalists = calloc(1, sizeof *finalists);
    ww_status status = finalists ? WW_OK : FAIL_MEMORY();
    for (int round = 0; status == WW_OK && round <= MOST_FINALS && search->ranking.count > 0;) {
        size_t ranked_count = search->ranking.count;
        status = hold_final(&judging, finalists, round < MOST_FINALS);
        clear_group(finalists);
        if (search->ranking.count < ranked_count)
            continue;
        if (record_of(state, search->ranking.items[0].configuration)->is_finalist)
            break;
        round++;
    }
    free(finalists);
    return status;
}
