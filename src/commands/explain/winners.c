/* The figures that `explain` claims: the winners, each without each of its fixes, and the job as
 * given, all timed again side by side. */
#include "commands/explain/explain.h"

#include <math.h>
#include <string.h>

enum { MOST_FINALISTS = 3 + 3 * FIX_COUNT, MOST_FINALS = 4 };

static const double idle_gain = 1.015;

/* Nearer than this to a ceiling, with less than this to gain, a kernel is best left alone. */
static const double ceiling_share = 0.8;
static const double gain_worth_having = 1.15;

typedef struct finals {
    explanation *state;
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
    const measured_combination *known = fix_search_find(&round->state->search, which);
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
static ww_status hold_finals(finals *round)
{
    explanation *state = round->state;
    const fix_search *search = &state->search;
    trial *trials[MOST_FINALISTS] = {&state->baseline.built->run};
    round->entries[round->count++] = search->known.items[0];
    enter(round, search->identical);
    enter(round, search->fastest);
    for (fix which = 0; which < FIX_COUNT; which++) {
        enter(round, combination_with(search->identical, which, 0));
        enter(round, without(search, search->fastest, which));
        enter(round, combination_with(search->identical, which, search->fastest.forms[which]));
    }
    context_progress(state->context, "timing the winners");
    WW_TRY(trial_restore_as_first(trials[0]));
    explanation_build(state, round->entries + 1, round->count - 1, round->built + 1);
    for (size_t i = 1; i < round->count; i++) {
        WW_TRY(variant_run(&round->built[i], &state->baseline.kernel, &state->context->device));
        trials[i] = &round->built[i].built->run;
    }
    return trial_sample(trials, round->count, &state->plan, round->timings);
}

/* The first finding that the fix answers; each of them learns of the fix. */
static const json_t *claim_findings(json_t *result, const fix_description *told)
{
    const json_t *first = NULL;
    const json_t *findings = result_at(result, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *found = json_array_get(findings, i);
        const char *rule = result_string_at(found, "rule");
        if (!token_is_any(&(token){.start = rule, .length = strlen(rule)}, told->rules))
            continue;
        result_set(found, "fix", json_string(told->name));
        first = first ? first : found;
    }
    return first;
}

static json_t *describe_fix(const finals *round, combination winner, fix which)
{
    explanation *state = round->state;
    fix_description told = fixes_describe(&state->catalogue, winner, which);
    const json_t *found = claim_findings(state->context->result, &told);
    double line = found ? result_figure_at(found, "line") : told.line;
    json_t *described =
        json_pack("{s:s, s:o, s:o, s:o, s:o}", "name", told.name, "problem",
                  result_string(found ? result_string_at(found, "message") : told.problem),
                  "change", result_string(told.change), "line",
                  line > 0 ? json_integer((json_int_t)line) : json_null(), "gain",
                  result_figure(time_of(round, without(&state->search, winner, which)) /
                                time_of(round, winner)));

    combination identical = state->search.identical;
    bool is_added = identical.forms[which] != winner.forms[which];
    double alone_ns = time_of(round, combination_with(identical, which, winner.forms[which]));
    result_set(described, "keeps_bytes", json_boolean(!is_added));
    result_set(described, "gain_alone",
               result_figure(is_added ? time_of(round, identical) / alone_ns : NAN));
    return described;
}

static json_t *describe_errors(const finals *round, combination winner)
{
    const variant *tried = &round->built[place_of(round, winner)];
    const trial *base = &round->state->baseline.built->run;
    json_t *errors = json_array();
    for (size_t i = 0; tried->built && i < base->work->layout.buffer_count; i++) {
        if (round->state->is_left_out[i] || trial_outputs_equal(base, &tried->built->run, i))
            continue;
        deviation apart = explanation_deviation(round->state, tried, i);
        json_array_append_new(
            errors, json_pack("{s:o, s:o, s:o, s:o, s:I}", "name",
                              result_string(base->work->layout.buffers[i].name), "identical_share",
                              result_figure(apart.identical_share), "median_relative_error",
                              result_figure(apart.median_relative_error), "largest_error",
                              result_figure(apart.largest_error), "infinite_errors",
                              (json_int_t)apart.infinite_count));
    }
    return errors;
}

json_t *describe_no_gain(double median_ns)
{
    return json_pack("{s:o, s:[], s:o, s:[], s:n}", "speedup", result_figure(median_ns / median_ns),
                     "fixes", "median_ns", result_figure(median_ns), "errors", "options");
}

/* The words that go with the patched source. */
static json_t *describe_options(const explanation *state, combination winner)
{
    edit_list edits = {.source = text_span(&state->given.original)};
    settings extra = {0};
    text words = {0};
    fixes_apply(&state->catalogue, winner, &edits, &extra);
    settings_write_typed(&extra, &words);
    json_t *described = result_string(words.size ? words.data + 1 : "");
    text_free(&words);
    settings_free(&extra);
    edits_free(&edits);
    return described;
}

static json_t *describe_winner(const finals *round, combination winner)
{
    json_t *described = describe_no_gain(time_of(round, winner));
    result_set(described, "speedup",
               result_figure(time_of(round, (combination){0}) / time_of(round, winner)));
    for (fix which = 0; which < FIX_COUNT; which++)
        if (winner.forms[which])
            json_array_append_new(result_at(described, "fixes"),
                                  describe_fix(round, winner, which));
    result_set(described, "errors", describe_errors(round, winner));
    result_set(described, "options", describe_options(round->state, winner));
    return described;
}

static bool is_at_ceiling(const finals *round)
{
    const launch_costs *costs = &round->state->costs;
    double given_ns = time_of(round, (combination){0});
    double share =
        fmax(costs->bytes / costs->memory_ceiling, costs->flops / costs->arithmetic_ceiling) /
        given_ns * 1e9;
    return share >= ceiling_share &&
           !costs_have_doubtful_rate(costs, given_ns, &round->state->context->device.device) &&
           given_ns < gain_worth_having * time_of(round, round->state->search.fastest);
}

static void conclude(finals *round)
{
    explanation *state = round->state;
    fix_search *search = &state->search;
    json_t *result = state->context->result;
    double given_ns = time_of(round, (combination){0});
    bool has_nothing_to_gain = is_at_ceiling(round);
    /* The quick times chose the winners, and these have the last word. */
    if (has_nothing_to_gain || !is_real_gain(given_ns, time_of(round, search->identical)))
        search->identical = (combination){0};
    if (has_nothing_to_gain ||
        !is_real_gain(time_of(round, search->identical), time_of(round, search->fastest)))
        search->fastest = search->identical;

    result_set(result, "time", describe_timing(&round->timings[0]));
    result_note_lines(result, round->timings[0].facts.warnings);
    costs_describe_rates(&state->costs, given_ns, state->context);
    result_set(result, "at_ceiling", json_boolean(has_nothing_to_gain));
    result_set(result, "combinations_tried", json_integer((json_int_t)search->known.count));
    result_set(result, "identical", describe_winner(round, search->identical));
    result_set(result, "fastest", describe_winner(round, search->fastest));
}

/* Takes from a winner one fix that these surer times show it can do without. */
static bool drop_idle_fix(const finals *round, combination *winner, fidelity wanted)
{
    for (fix which = 0; which < FIX_COUNT; which++) {
        combination simpler = without(&round->state->search, *winner, which);
        if (winner->forms[which] && time_of(round, simpler) < idle_gain * time_of(round, *winner) &&
            fix_search_qualifies(&round->state->search, simpler, wanted)) {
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
    fix_search *search = &round->state->search;
    for (int held = 1;; held++) {
        WW_TRY(hold_finals(round));
        if (held == MOST_FINALS || (!drop_idle_fix(round, &search->identical, FIDELITY_IDENTICAL) &&
                                    !drop_idle_fix(round, &search->fastest, FIDELITY_CLOSE)))
            return WW_OK;
        clear_finals(round);
    }
}

ww_status explanation_conclude(explanation *state)
{
    finals *round = calloc(1, sizeof *round);
    if (!round)
        return FAIL_MEMORY();
    round->state = state;
    ww_status status = settle_winners(round);
    if (status == WW_OK)
        conclude(round);
    clear_finals(round);
    free(round);
    return status;
}
