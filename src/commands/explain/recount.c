/* Comparing a winner's counts with those before. Rewrites can change anything, a shape changes
 * which lanes meet in a request, and __restrict__ how many accesses a thread makes. */
#include "commands/explain/recount.h"

#include <math.h>

/* A cause is answered if at most this share of its stake is left. */
static const double answered_share = 0.5;
static const double noticeable_change = 1.1;

static double stake_in(const cause_list *causes, cause_kind kind)
{
    for (size_t i = 0; i < causes->count; i++)
        if (causes->items[i].kind == kind)
            return causes->items[i].stake_ns;
    return 0;
}

bool recount_is_wanted(const diagnosis *given, combination winner)
{
    return launch_counts_exist(&given->counts) &&
           (combination_has_rewrite(winner) || winner.forms[FIX_SHAPE] ||
            winner.forms[FIX_RESTRICT]);
}

/* The fix that gets the credit for a change of pattern which no fix is meant for: the last rewrite,
 * or else the shape. */
static fix main_fix_of(combination winner)
{
    fix last = FIX_SHAPE;
    for (fix each = 0; fix_is_rewrite(each); each++)
        last = winner.forms[each] ? each : last;
    return last;
}

static bool has_whole_sums(const recount *taken)
{
    return taken->after && !taken->before->is_partial && !taken->after->is_partial;
}

recount recount_compare(const diagnosis *given, combination winner, const launch_counts *before,
                        const launch_counts *after)
{
    recount taken = {winner, before, launch_counts_exist(after) ? after : NULL, {false}};
    if (!has_whole_sums(&taken) || !winner.forms[main_fix_of(winner)])
        return taken;
    cause_list found = causes_find(before, &given->card);
    cause_list left = causes_find(after, &given->card);
    for (const cause *each = found.items; each < found.items + found.count; each++)
        taken.is_answered[each->kind] =
            stake_in(&left, each->kind) <= answered_share * each->stake_ns;
    return taken;
}

bool recount_answers(const recount *taken, fix which, const char *rule)
{
    bool has_meant_fix = false;
    for (fix each = 0; each < FIX_COUNT; each++)
        has_meant_fix |= taken->winner.forms[each] && string_is_any(rule, fix_row(each).rules);
    if (has_meant_fix)
        return string_is_any(rule, fix_row(which).rules);
    for (cause_kind kind = 0; which == main_fix_of(taken->winner) && kind < CAUSE_COUNT; kind++)
        if (taken->is_answered[kind] && string_equal(rule, cause_rules[kind].name))
            return true;
    return false;
}

static void add_change(json_t *changes, const char *unit, double before, double after)
{
    if (fmax(before / after, after / before) >= noticeable_change)
        json_array_append_new(
            changes, json_pack("{s:s, s:f, s:f}", "unit", unit, "before", before, "after", after));
}

static access_figures sum_of_accesses(const launch_counts *counts)
{
    access_figures sum = {0};
    FOR_EACH (const counted_access, access, counts->accesses)
        figures_add(&sum, &access->figures, !is_in_shared(counts, access));
    return sum;
}

static double sum_of_sectors(const launch_counts *counts)
{
    double sum = 0;
    FOR_EACH (const counted_access, access, counts->accesses)
        sum += is_in_shared(counts, access) ? 0 : access->figures.sectors;
    return sum;
}

static double sum_of_requests(const launch_counts *counts)
{
    double sum = 0;
    FOR_EACH (const counted_access, access, counts->accesses)
        sum += access->figures.requests;
    return sum;
}

static void add_cause(const diagnosis *given, const recount *taken, const cause *found,
                      json_t *changes)
{
    double before = taken->before == &given->counts
                        ? found->figure
                        : cause_figure_in(&given->counts, found, taken->before, false);
    add_change(changes, cause_rules[found->kind].unit, before,
               cause_figure_in(&given->counts, found, taken->after,
                               combination_has_rewrite(taken->winner)));
}

json_t *recount_describe(const diagnosis *given, const recount *taken, fix which)
{
    json_t *changes = json_array();
    if (!taken->after)
        return changes;
    for (size_t i = 0; i < given->causes.count; i++)
        if (recount_answers(taken, which, cause_rules[given->causes.items[i].kind].name))
            add_cause(given, taken, &given->causes.items[i], changes);
    access_figures before = sum_of_accesses(taken->before);
    access_figures after = sum_of_accesses(taken->after);
    bool is_main = which == main_fix_of(taken->winner);
    if (is_main && which == FIX_SHAPE && json_array_size(changes) == 0)
        add_change(changes, cause_rules[CAUSE_DIVERGENCE].unit, before.lanes / before.requests,
                   after.lanes / after.requests);
    if (!has_whole_sums(taken))
        return changes;
    if (is_main && fix_is_rewrite(which)) {
        add_change(changes, "sectors in all", sum_of_sectors(taken->before),
                   sum_of_sectors(taken->after));
        add_change(changes, "requests in all", sum_of_requests(taken->before),
                   sum_of_requests(taken->after));
    }
    if (which == FIX_RESTRICT && !combination_has_rewrite(taken->winner))
        add_change(changes, "loads and stores", before.lanes, after.lanes);
    return changes;
}
