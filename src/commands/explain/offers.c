/* Describing the winners, and the findings that their fixes answer. */
#include "commands/explain/offers.h"

#include <math.h>

static double time_of(const offers *made, combination which)
{
    return made->time_of ? made->time_of(made->timer, which) : NAN;
}

static bool has_all_rewrites_of(combination winner, combination other)
{
    return (combination_kinds(other) & ~combination_kinds(winner)) == 0;
}

/* A launch shape or a loop of one structure is not that of another. */
static bool shares_fix(combination identical, combination winner, fix which)
{
    return identical.forms[which] == winner.forms[which] && has_all_rewrites_of(winner, identical);
}

combination offers_without(combination identical, combination winner, fix which)
{
    bool is_other_form = identical.forms[which] != winner.forms[which] &&
                         combination_kinds(identical) == combination_kinds(winner);
    return combination_with(winner, which, is_other_form ? identical.forms[which] : 0);
}

static const recount *recount_of(const offers *made, combination winner)
{
    return &made->recounts[!combination_equal(winner, made->identical)];
}

static json_t *describe_fix(const offers *made, const fix_changes *changes, fix which,
                            const finding_list *findings)
{
    combination winner = changes->chosen;
    combination identical = made->identical;
    const finding *found = NULL;
    FOR_EACH (const finding, each, *findings)
        if (!found && recount_answers(recount_of(made, winner), which, each->rule))
            found = each;
    fix_info row = fix_row(which);
    const fix_description *told = &changes->told[which];
    int line = found ? found->line : told->line;
    const char *problem = found ? found->message : row.problem;
    double without_ns = time_of(made, offers_without(identical, winner, which));
    json_t *described =
        json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "name", row.name, "rule",
                  result_string(found ? found->rule : NULL), "problem",
                  result_printf("%.*s", FIRST_LINE(problem)), "change", result_string(told->change),
                  "line", line > 0 ? json_integer(line) : json_null(), "gain",
                  result_figure(without_ns / time_of(made, winner)));

    bool is_added = !shares_fix(identical, winner, which);
    bool is_on_top = is_added && has_all_rewrites_of(winner, identical);
    double alone_ns = time_of(made, combination_with(identical, which, winner.forms[which]));
    result_set(described, "counts", recount_describe(made->known, recount_of(made, winner), which));
    result_set(described, "keeps_bytes", json_boolean(!is_added));
    result_set(described, "gain_alone",
               result_figure(is_on_top ? time_of(made, identical) / alone_ns : NAN));
    return described;
}

json_t *describe_no_gain(double median_ns)
{
    return json_pack("{s:o, s:[], s:o, s:[], s:n}", "speedup", result_figure(median_ns / median_ns),
                     "fixes", "median_ns", result_figure(median_ns), "errors", "options");
}

json_t *offers_describe(const offers *made, combination winner, const finding_list *findings)
{
    json_t *described = describe_no_gain(time_of(made, winner));
    if (!made->time_of && combination_is_empty(winner))
        return described;
    result_set(described, "speedup",
               result_figure(time_of(made, (combination){0}) / time_of(made, winner)));
    fix_changes changes;
    fixes_apply(made->catalogue, winner, &changes);
    for (fix which = 0; which < FIX_COUNT; which++)
        if (winner.forms[which])
            json_array_append_new(json_object_get(described, "fixes"),
                                  describe_fix(made, &changes, which, findings));
    text words = {0};
    request_write(&changes.options, &words);
    result_set(described, "options", result_string(words.size ? words.data + 1 : ""));
    text_free(&words);
    fix_changes_free(&changes);
    return described;
}

bool offers_answer(const offers *made, const rewrite_fates *fates, const finding *found)
{
    const combination winners[] = {made->fastest, made->identical};
    for (size_t i = 0; i < COUNT_OF(winners); i++) {
        for (fix which = FIX_COUNT; which-- > 0;) {
            if (winners[i].forms[which] &&
                recount_answers(recount_of(made, winners[i]), which, found->rule)) {
                result_set(found->details, "fix", json_string(fix_row(which).name));
                return true;
            }
        }
    }
    declined_explain(made->catalogue, fates, found);
    return false;
}
