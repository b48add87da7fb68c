/* The fastest few configurations: checked for bugs that outputs do not show, and timed together. */
#include "check/quick_check.h"
#include "commands/tune/tune.h"

#include <math.h>

enum { MOST_FINALISTS = 8, MOST_FINALS = 3, MOST_SEARCHED_FOR_NO_BUG = 32 };

static const double finalist_margin = 1.08;

typedef struct final {
    size_t count;
    size_t configurations[MOST_FINALISTS];
    variant built[MOST_FINALISTS];
    ww_timing timings[MOST_FINALISTS];
} final;

static json_t *trial_of(const tuning *state, size_t configuration)
{
    size_t place = 0;
    while (state->configurations.items[place] != configuration)
        place++;
    return json_array_get(state->trials, place);
}

static void choose_finalists(const tuning *state, final *held)
{
    const timed_configuration *ranking = state->search.ranking.items;
    for (size_t i = 0; i < smaller(MOST_FINALISTS, state->search.ranking.count) &&
                       (i < 2 || ranking[i].time_ns < finalist_margin * ranking[0].time_ns);
         i++)
        held->configurations[held->count++] = ranking[i].configuration;
}

static void free_final(final *held)
{
    for (size_t i = 0; i < held->count; i++) {
        variant_free(&held->built[i]);
        timing_release(&held->timings[i]);
    }
    free(held);
}

/* Builds the final's configurations, and gives a report on each. The caller frees those. */
static ww_status check_for_bugs(tuning *state, final *held, json_t **reports)
{
    const loaded_job *kernels[MOST_FINALISTS];
    tuning_build(state, held->configurations, held->count, held->built);
    for (size_t i = 0; i < held->count; i++) {
        variant *each = &held->built[i];
        if (each->status != WW_OK)
            return FAIL(each->status, "%s", text_string(&each->error));
        WW_TRY(variant_fill(each, &state->baseline.kernel));
        kernels[i] = &each->kernel;
    }
    return legacy_quick_check_several(state->context, kernels, held->count, reports);
}

static ww_status look_for_one_without_bug(tuning *state)
{
    size_t count = smaller(state->search.ranking.count, MOST_SEARCHED_FOR_NO_BUG);
    for (size_t next = 0; next < count && !state->has_one_without_bug;) {
        final *held = calloc(1, sizeof *held);
        if (!held)
            return FAIL_MEMORY();
        while (next < count && held->count < MOST_FINALISTS)
            held->configurations[held->count++] = state->search.ranking.items[next++].configuration;
        json_t *reports[MOST_FINALISTS];
        ww_status status = check_for_bugs(state, held, reports);
        for (size_t i = 0; status == WW_OK && i < held->count; i++) {
            state->has_one_without_bug |= !result_has_failed(reports[i]);
            json_decref(reports[i]);
        }
        free_final(held);
        WW_TRY(status);
    }
    return WW_OK;
}

/* A bug of the baseline's is reported once. If it is everyone's, nobody is struck out. */
static ww_status check_baseline(tuning *state)
{
    json_t *report;
    WW_TRY(legacy_quick_check_several(state->context,
                                      &(const loaded_job *){&state->baseline.kernel}, 1, &report));
    state->is_baseline_checked = true;
    state->has_baseline_bug = result_has_failed(report);
    ww_status status = state->has_baseline_bug ? look_for_one_without_bug(state) : WW_OK;
    if (state->has_baseline_bug) {
        result_note(report, "the baseline has a bug, %s",
                    state->has_one_without_bug
                        ? "and the best is chosen from the configurations without one"
                        : "so the configurations that have one too were kept");
        json_array_extend(result_at(state->context->result, "findings"),
                          result_at(report, "findings"));
        result_take_notes(state->context->result, report);
    }
    if (state->has_baseline_bug && status == WW_OK)
        status = tune_store_put_bugs(&state->store, report);
    json_decref(report);
    return status;
}

static ww_status strike_out(tuning *state, size_t configuration, json_t *error)
{
    if (!state->is_baseline_checked)
        WW_TRY(check_baseline(state));
    json_t *described = trial_of(state, configuration);
    if (state->has_baseline_bug)
        json_object_set(described, "bug", error);
    if (state->has_baseline_bug && !state->has_one_without_bug)
        return tune_store_put(&state->store, described);
    result_set(described, "status", json_string("fault"));
    json_object_set(described, "message", error);
    json_object_del(described, "finalist");
    tuning_set_time(described, &(ww_timing){0});
    WW_TRY(tune_search_record(&state->search, configuration, NAN));
    return tune_store_put(&state->store, described);
}

static ww_status judge_finalist(tuning *state, size_t configuration, const json_t *report)
{
    json_t *error = legacy_quick_check_first(report, "error");
    if (error) {
        ww_status status = strike_out(state, configuration, error);
        json_decref(error);
        return status;
    }
    json_t *warning = legacy_quick_check_first(report, "warning");
    if (!warning)
        return WW_OK;
    json_t *described = trial_of(state, configuration);
    result_set(described, "warning", warning);
    return tune_store_put(&state->store, described);
}

static ww_status check_finalists(tuning *state, final *held)
{
    json_t *reports[MOST_FINALISTS];
    WW_TRY(check_for_bugs(state, held, reports));
    ww_status status = WW_OK;
    for (size_t i = 0; i < held->count; i++) {
        if (status == WW_OK)
            status = judge_finalist(state, held->configurations[i], reports[i]);
        result_take_notes(state->context->result, reports[i]);
        json_decref(reports[i]);
    }
    return status;
}

static ww_status time_finalists(tuning *state, final *held)
{
    trial *trials[MOST_FINALISTS];
    for (size_t i = 0; i < held->count; i++) {
        WW_TRY(variant_run(&held->built[i], &state->baseline.kernel, &state->context->device));
        trials[i] = &held->built[i].built->run;
    }
    return trial_sample(trials, held->count, &state->plan, held->timings);
}

/* Finalists from an earlier run lose that rank, unless they are chosen again. */
static ww_status store_finals(tuning *state, const final *held)
{
    for (size_t i = 0; i < json_array_size(state->trials); i++) {
        json_t *described = json_array_get(state->trials, i);
        if (json_object_del(described, "finalist") == 0)
            WW_TRY(tune_store_put(&state->store, described));
    }
    for (size_t i = 0; i < held->count; i++) {
        const ww_timing *timing = &held->timings[i];
        json_t *described = trial_of(state, held->configurations[i]);
        tuning_set_time(described, timing);
        WW_TRY(tune_search_record(&state->search, held->configurations[i],
                                  timing->facts.time_ns.median));
        result_set(described, "finalist", json_true());
        result_note_lines(state->context->result, timing->facts.warnings);
        WW_TRY(tune_store_put(&state->store, described));
    }
    return WW_OK;
}

/* Nothing is timed if the check strikes one out, since others then move up. */
static ww_status hold(tuning *state, final *held, bool is_timed)
{
    size_t ranked_count = state->search.ranking.count;
    choose_finalists(state, held);
    context_progress(state->context, "checking the finalists");
    if (check_finalists(state, held) != WW_OK)
        result_note(state->context->result, "the finalists could not be checked for bugs: %s",
                    ww_last_error());
    if (!is_timed || state->search.ranking.count < ranked_count)
        return WW_OK;
    context_progress(state->context, "timing the finalists");
    int lock = device_lock(&state->context->device.device);
    ww_status status = time_finalists(state, held);
    device_unlock(lock);
    if (status == WW_OK)
        return store_finals(state, held);
    result_note(state->context->result, "the finalists could not be timed again: %s",
                ww_last_error());
    return WW_OK;
}

static ww_status hold_one_final(tuning *state, bool is_timed)
{
    final *held = calloc(1, sizeof *held);
    if (!held)
        return FAIL_MEMORY();
    ww_status status = hold(state, held, is_timed);
    free_final(held);
    return status;
}

/* A search that is resumed does not meet again those that an earlier one struck out. */
static ww_status recall_baseline_bug(tuning *state)
{
    for (size_t i = 0; i < json_array_size(state->trials) && !state->is_baseline_checked; i++)
        if (tune_trial_was_struck_out(json_array_get(state->trials, i)))
            WW_TRY(check_baseline(state));
    return WW_OK;
}

/* If the finalists turn out slower than one that was left out, that one gets its chance. After the
 * last final, such a one is only checked. */
ww_status tuning_hold_finals(tuning *state)
{
    const tune_search *search = &state->search;
    WW_TRY(recall_baseline_bug(state));
    for (int round = 0; round <= MOST_FINALS && search->ranking.count > 0;) {
        size_t ranked_count = search->ranking.count;
        WW_TRY(hold_one_final(state, round < MOST_FINALS));
        if (search->ranking.count < ranked_count)
            continue;
        if (result_at(trial_of(state, search->ranking.items[0].configuration), "finalist"))
            break;
        round++;
    }
    return WW_OK;
}
