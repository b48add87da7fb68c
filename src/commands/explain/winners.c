/* The figures that `explain` claims: the winners, each without each of its fixes, and the job as
 * given, all timed again side by side. */
#include "commands/explain/winners.h"

#include "commands/explain/recount.h"
#include "commands/parts.h"

#include <math.h>

enum { MOST_FINALISTS = 3 + 3 * FIX_COUNT, MOST_FINALS = 4 };

static const double idle_gain = 1.015;

/* Nearer than this to a ceiling, with less than this to gain, a kernel is best left alone. */
static const double ceiling_share = 0.8;
static const double gain_worth_having = 1.15;

typedef struct finals {
    fix_trials *trials;
    const launch_costs *costs;
    const diagnosis *known;
    recount recounts[2]; /* of the winner that keeps the bytes, and of the other if it differs */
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

/* Where both winners have a fix in different forms, the second's is set against the first's. */
static combination without(const fix_search *search, combination winner, fix which)
{
    unsigned form = search->identical.forms[which];
    return combination_with(winner, which, form == winner.forms[which] ? 0 : form);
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
        enter(round, without(search, search->fastest, which));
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

/* Changes of rounding leave the counts as they are. */
static size_t recount_place(const fix_search *search, combination winner)
{
    return !combination_equal(combination_structure(winner),
                              combination_structure(search->identical));
}

static bool answers(const finals *round, combination winner, fix which, const finding *found)
{
    return string_is_any(found->rule, fix_table[which].rules) ||
           recount_answers(&round->recounts[recount_place(&round->trials->search, winner)], which,
                           found);
}

static json_t *describe_fix(const finals *round, combination winner, fix which)
{
    const fix_search *search = &round->trials->search;
    const finding_list *findings = &round->trials->context->findings;
    const finding *found = NULL;
    for (size_t i = 0; !found && i < findings->count; i++)
        if (answers(round, winner, which, &findings->items[i]))
            found = &findings->items[i];
    fix_description told = fixes_describe(&round->trials->catalogue, winner, which);
    int line = found ? found->line : told.line;
    const char *problem = found ? found->message : fix_table[which].problem;
    json_t *described = json_pack(
        "{s:s, s:o, s:o, s:o, s:o, s:o}", "name", fix_table[which].name, "rule",
        result_string(found ? found->rule : NULL), "problem",
        result_printf("%.*s", FIRST_LINE(problem)), "change", result_string(told.change), "line",
        line > 0 ? json_integer(line) : json_null(), "gain",
        result_figure(time_of(round, without(search, winner, which)) / time_of(round, winner)));

    combination identical = search->identical;
    bool is_added = identical.forms[which] != winner.forms[which];
    double alone_ns = time_of(round, combination_with(identical, which, winner.forms[which]));
    result_set(
        described, "counts",
        recount_describe(round->known, &round->recounts[recount_place(search, winner)], which));
    result_set(described, "keeps_bytes", json_boolean(!is_added));
    result_set(described, "gain_alone",
               result_figure(is_added ? time_of(round, identical) / alone_ns : NAN));
    return described;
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

json_t *describe_no_gain(double median_ns)
{
    return json_pack("{s:o, s:[], s:o, s:[], s:n}", "speedup", result_figure(median_ns / median_ns),
                     "fixes", "median_ns", result_figure(median_ns), "errors", "options");
}

/* Those that go with the patched source. */
static json_t *describe_options(const fix_catalogue *catalogue, combination winner)
{
    fix_changes changes;
    text words = {0};
    fixes_apply(catalogue, winner, &changes);
    request_write(&changes.options, &words);
    json_t *described = result_string(words.size ? words.data + 1 : "");
    text_free(&words);
    fix_changes_free(&changes);
    return described;
}

static json_t *describe_winner(const finals *round, combination winner)
{
    json_t *described = describe_no_gain(time_of(round, winner));
    result_set(described, "speedup",
               result_figure(time_of(round, (combination){0}) / time_of(round, winner)));
    for (fix which = 0; which < FIX_COUNT; which++)
        if (winner.forms[which])
            json_array_append_new(json_object_get(described, "fixes"),
                                  describe_fix(round, winner, which));
    result_set(described, "errors", describe_errors(round, winner));
    result_set(described, "options", describe_options(&round->trials->catalogue, winner));
    return described;
}

static bool is_at_ceiling(const finals *round)
{
    const launch_costs *costs = round->costs;
    double given_ns = time_of(round, (combination){0});
    double share =
        fmax(costs->bytes / costs->memory_ceiling, costs->flops / costs->arithmetic_ceiling) /
        given_ns * 1e9;
    return share >= ceiling_share &&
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

/* The name of the last of the winners' fixes that answers it, or NULL. */
static const char *find_answer(const finals *round, const finding *found)
{
    const fix_trials *trials = round->trials;
    if (string_equal(found->rule, "copy-dominates"))
        return time_pinned_memory(trials) ? "pinned-memory" : NULL;
    const combination winners[] = {trials->search.fastest, trials->search.identical};
    for (size_t i = 0; i < COUNT_OF(winners); i++)
        for (fix which = FIX_COUNT; which-- > 0;)
            if (winners[i].forms[which] && answers(round, winners[i], which, found))
                return fix_table[which].name;
    return NULL;
}

/* What was tried in vain is no advice, and neither is anything about a kernel at its ceiling. */
static void review_findings(const finals *round, bool has_nothing_to_gain)
{
    finding_list *findings = &round->trials->context->findings;
    for (size_t i = findings->count; i-- > 0;) {
        const finding *found = &findings->items[i];
        const char *answer = find_answer(round, found);
        if (answer)
            result_set(found->details, "fix", json_string(answer));
        else if (has_nothing_to_gain || string_equal(found->rule, "low-occupancy"))
            findings_remove(findings, i);
    }
}

static void recount_winner(finals *round, combination winner)
{
    recount *taken = &round->recounts[recount_place(&round->trials->search, winner)];
    size_t place = place_of(round, winner);
    if (place > 0 && place < round->count && !launch_counts_exist(&taken->counts))
        recount_take(round->known, round->trials->context, winner, &round->built[place].kernel,
                     taken);
}

static void describe_winners(finals *round, bool has_nothing_to_gain)
{
    fix_search *search = &round->trials->search;
    command_context *context = round->trials->context;
    json_t *result = context->result;
    double given_ns = time_of(round, (combination){0});
    /* The quick times chose the winners, and these have the last word. */
    if (has_nothing_to_gain || !is_real_gain(given_ns, time_of(round, search->identical)))
        search->identical = (combination){0};
    if (has_nothing_to_gain ||
        !is_real_gain(time_of(round, search->identical), time_of(round, search->fastest)))
        search->fastest = search->identical;
    recount_winner(round, search->identical);
    recount_winner(round, search->fastest);

    result_set(result, "time", describe_timing(&round->timings[0]));
    findings_note_lines(&context->findings, round->timings[0].facts.warnings);
    costs_describe_rates(round->costs, given_ns, context);
    result_set(result, "at_ceiling", json_boolean(has_nothing_to_gain));
    result_set(result, "combinations_tried", json_integer((json_int_t)search->known.count));
    result_set(result, "identical", describe_winner(round, search->identical));
    result_set(result, "fastest", describe_winner(round, search->fastest));
}

/* Takes from a winner one fix that these surer times show it can do without. */
static bool drop_idle_fix(const finals *round, combination *winner, fidelity wanted)
{
    for (fix which = 0; which < FIX_COUNT; which++) {
        combination simpler = without(&round->trials->search, *winner, which);
        if (winner->forms[which] && time_of(round, simpler) < idle_gain * time_of(round, *winner) &&
            fix_search_qualifies(&round->trials->search, simpler, wanted)) {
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
    if (status == WW_OK) {
        describe_winners(round, has_nothing_to_gain);
        *given_ns = time_of(round, (combination){0});
    }
    clear_finals(round);
    if (status == WW_OK)
        review_findings(round, has_nothing_to_gain);
    for (size_t i = 0; i < COUNT_OF(round->recounts); i++)
        launch_counts_free(&round->recounts[i].counts);
    free(round);
    return status;
}
