/* The figures that `explain` claims: the winners, each without each of its fixes, and the job as
 * given, all timed again side by side. */
#include "commands/explain/winners.h"

#include "commands/explain/offers.h"
#include "commands/parts.h"

#include <math.h>

enum { MOST_FINALISTS = 3 + 3 * FIX_COUNT, MOST_FINALS = 4 };

static const double idle_gain = 1.015;

/* Near its floor, with less than this to gain, a kernel is best left alone. */
static const double gain_worth_having = 1.15;

typedef struct finals {
    fix_trials *trials;
    const launch_costs *costs;
    const diagnosis *known;
    launch_counts
        counts[2]; /* of the winner that keeps the bytes, and of the other if it differs */
    size_t count;
    measured_combination entries[MOST_FINALISTS]; /* the job as given, and then the others */
    variant built[MOST_FINALISTS];                /* the others only */
    ww_timing timings[MOST_FINALISTS];
} finals;

static size_t place_of(const finals *round, combination which)
{
    size_t place = 0;
    while (place < round->count && !combination_equal(round->entries[place].which, which))
        place++;
    return place;
}

/* One that is wrong or fails without a fix has no time, and so that fix has no figure. */
static void enter(finals *round, combination which)
{
    const measured_combination *known = fix_search_find(&round->trials->search, which);
    if (known && known->output != FIDELITY_NONE && place_of(round, which) == round->count)
        round->entries[round->count++] = *known;
}

static double time_of(const finals *round, combination which)
{
    size_t place = place_of(round, which);
    return place < round->count ? round->timings[place].facts.time_ns.median : NAN;
}

static double time_for_offers(const void *round, combination which)
{
    return time_of(round, which);
}

/* Where arrays lie can change a time by a fifth. So all borrow those of the very first trial, which
 * were allocated as `run` allocates them. */
static ww_status time_finalists(finals *round)
{
    fix_trials *trials = round->trials;
    const fix_search *search = &trials->search;
    variant *given = &trials->base->given;
    trial *timed[MOST_FINALISTS] = {&given->built->run};
    round->entries[round->count++] = search->known.items[0];
    enter(round, search->identical);
    enter(round, search->fastest);
    for (fix which = 0; which < FIX_COUNT; which++) {
        enter(round, combination_with(search->identical, which, 0));
        enter(round, offers_without(search->identical, search->fastest, which));
        enter(round, combination_with(search->identical, which, search->fastest.forms[which]));
    }
    context_progress(trials->context, "timing the winners");
    WW_TRY(trial_restore_as_first(timed[0]));
    fix_trials_build(trials, round->entries + 1, round->count - 1, round->built + 1);
    for (size_t i = 1; i < round->count; i++) {
        WW_TRY(variant_run(&round->built[i], &given->kernel, &trials->context->device));
        timed[i] = &round->built[i].built->run;
    }
    return trial_sample(timed, round->count, &trials->plan, round->timings);
}

static json_t *describe_errors(const finals *round, combination winner)
{
    const variant *tried = &round->built[place_of(round, winner)];
    const baseline *base = round->trials->base;
    const job_layout *layout = &base->given.built->work.layout;
    json_t *errors = json_array();
    for (size_t i = 0; tried->built && i < layout->buffer_count; i++) {
        deviation apart;
        if (!baseline_find_deviation(base, &base->given.built->run, &tried->built->run, i, &apart))
            continue;
        json_array_append_new(
            errors,
            json_pack("{s:o, s:o, s:o, s:o, s:I}", "name", result_string(layout->buffers[i].name),
                      "identical_share", result_figure(apart.identical_share),
                      "median_relative_error", result_figure(apart.median_relative_error),
                      "largest_error", result_figure(apart.largest_error), "infinite_errors",
                      (json_int_t)apart.infinite_count));
    }
    return errors;
}

static json_t *describe_winner(const finals *round, const offers *made, combination winner)
{
    json_t *described = offers_describe(made, winner, &round->trials->context->findings);
    result_set(described, "errors", describe_errors(round, winner));
    return described;
}

static bool is_at_ceiling(const finals *round)
{
    const launch_costs *costs = round->costs;
    double given_ns = time_of(round, (combination){0});
    double floor_ns =
        1e9 * fmax(costs->bytes / costs->memory_ceiling, costs->flops / costs->arithmetic_ceiling);
    return is_near_floor(given_ns / floor_ns) &&
           !costs_have_doubtful_rate(costs, given_ns, &round->trials->context->device.device) &&
           given_ns < gain_worth_having * time_of(round, round->trials->search.fastest);
}

/* Pinned memory changes the copies and not the kernel, so it stands apart from the other fixes. */
static bool time_pinned_memory(const fix_trials *trials)
{
    copy_times times;
    if (costs_time_copies(&trials->base->given.built->run, &times) != WW_OK)
        return false;
    result_set(trials->context->result, "copies",
               json_pack("{s:f, s:f, s:f}", "pageable_ns", times.pageable_ns, "pinned_ns",
                         times.pinned_ns, "pinning_ns", times.pinning_ns));
    return true;
}

/* What was tried in vain is no advice, and neither is anything about a kernel at its ceiling. */
static void review_findings(const fix_trials *trials, const offers *made, bool has_nothing_to_gain)
{
    finding_list *findings = &trials->context->findings;
    for (size_t i = findings->count; i-- > 0;) {
        const finding *found = &findings->items[i];
        if (string_equal(found->rule, "copy-dominates") && time_pinned_memory(trials))
            result_set(found->details, "fix", json_string("pinned-memory"));
        else if (!offers_answer(made, &trials->fates, found) &&
                 (has_nothing_to_gain || string_equal(found->rule, "low-occupancy")))
            findings_remove(findings, i);
    }
}

/* Changes of rounding leave the counts as they are, so one count may serve both winners. */
static size_t counts_place(const fix_search *search, combination winner)
{
    return !combination_equal(combination_structure(winner),
                              combination_structure(search->identical));
}

static bool count_task(void *shared, size_t task, size_t thread)
{
    (void)thread;
    finals *round = shared;
    const fix_search *search = &round->trials->search;
    const command_context *context = round->trials->context;
    combination winner = task == 0 ? search->identical : search->fastest;
    if (counts_place(search, winner) != task || !recount_is_wanted(round->known, winner))
        return true;
    const loaded_job *kernel = &round->built[place_of(round, winner)].kernel;
    quick_check quick = {0};
    quick_check_build(&quick, kernel, &context->device.device);
    diagnosis_count(&quick, context, kernel, &round->counts[task]);
    checker_free(&quick.tool);
    return true;
}

static offers make_offers(finals *round, bool has_nothing_to_gain)
{
    fix_search *search = &round->trials->search;
    double given_ns = time_of(round, (combination){0});
    /* The quick times chose the winners, and these have the last word. */
    if (has_nothing_to_gain || !is_real_gain(given_ns, time_of(round, search->identical)))
        search->identical = (combination){0};
    if (has_nothing_to_gain ||
        !is_real_gain(time_of(round, search->identical), time_of(round, search->fastest)))
        search->fastest = search->identical;
    context_progress(round->trials->context, "counting the winners");
    parallel_for(COUNT_OF(round->counts), count_task, round);

    offers made = {.catalogue = round->trials->catalogue,
                   .known = round->known,
                   .identical = search->identical,
                   .fastest = search->fastest,
                   .time_of = time_for_offers,
                   .timer = round};
    const combination winners[] = {made.identical, made.fastest};
    for (size_t i = 0; i < COUNT_OF(winners); i++)
        made.recounts[i] = recount_compare(round->known, winners[i], &round->known->counts,
                                           &round->counts[counts_place(search, winners[i])]);
    return made;
}

static void describe_winners(const finals *round, const offers *made, bool has_nothing_to_gain)
{
    command_context *context = round->trials->context;
    json_t *result = context->result;
    result_set(result, "time", describe_timing(&round->timings[0]));
    findings_note_lines(&context->findings, round->timings[0].facts.warnings);
    costs_describe_rates(round->costs, time_of(round, (combination){0}), context);
    result_set(result, "at_ceiling", json_boolean(has_nothing_to_gain));
    result_set(result, "combinations_tried",
               json_integer((json_int_t)round->trials->search.known.count));
    result_set(result, "identical", describe_winner(round, made, made->identical));
    result_set(result, "fastest", describe_winner(round, made, made->fastest));
}

/* Takes from a winner one fix that these surer times show it can do without. */
static bool drop_idle_fix(const finals *round, combination *winner, fidelity wanted)
{
    fix_search *search = &round->trials->search;
    for (fix which = 0; which < FIX_COUNT; which++) {
        combination simpler = offers_without(search->identical, *winner, which);
        if (winner->forms[which] && time_of(round, simpler) < idle_gain * time_of(round, *winner) &&
            fix_search_approves(search, simpler, wanted)) {
            *winner = simpler;
            return true;
        }
    }
    return false;
}

static void clear_finals(finals *round)
{
    for (size_t i = 0; i < round->count; i++) {
        variant_free(&round->built[i]);
        timing_release(&round->timings[i]);
    }
    round->count = 0;
}

static ww_status settle_winners(finals *round)
{
    fix_search *search = &round->trials->search;
    for (int count = 1;; count++) {
        WW_TRY(time_finalists(round));
        if (count == MOST_FINALS ||
            (!drop_idle_fix(round, &search->identical, FIDELITY_IDENTICAL) &&
             !drop_idle_fix(round, &search->fastest, FIDELITY_CLOSE)))
            return WW_OK;
        clear_finals(round);
    }
}

ww_status winners_confirm(fix_trials *trials, const launch_costs *costs, const diagnosis *known,
                          double *given_ns)
{
    finals *round = calloc(1, sizeof *round);
    if (!round)
        return FAIL_MEMORY();
    round->trials = trials;
    round->costs = costs;
    round->known = known;
    ww_status status = settle_winners(round);
    bool has_nothing_to_gain = status == WW_OK && is_at_ceiling(round);
    offers made = {0};
    if (status == WW_OK) {
        made = make_offers(round, has_nothing_to_gain);
        describe_winners(round, &made, has_nothing_to_gain);
        *given_ns = time_of(round, (combination){0});
    }
    clear_finals(round);
    if (status == WW_OK)
        review_findings(trials, &made, has_nothing_to_gain);
    for (size_t i = 0; i < COUNT_OF(round->counts); i++)
        launch_counts_free(&round->counts[i]);
    free(round);
    return status;
}
