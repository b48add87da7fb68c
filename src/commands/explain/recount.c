/* Counting a winner again. Of the fixes, a shape changes which lanes meet in a request, and
 * __restrict__ how many accesses a thread makes. */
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

void recount_take(const diagnosis *given, const command_context *context, combination winner,
                  const loaded_job *fixed, recount *taken)
{
    if (!launch_counts_exist(&given->counts) ||
        !(winner.forms[FIX_SHAPE] || winner.forms[FIX_RESTRICT]))
        return;
    quick_check quick = {0};
    quick_check_build(&quick, fixed, &context->device.device);
    diagnosis_count(&quick, context, fixed, &taken->counts);
    checker_free(&quick.tool);
    if (!launch_counts_exist(&taken->counts) || !winner.forms[FIX_SHAPE] ||
        given->counts.is_partial || taken->counts.is_partial)
        return;
    cause_list left = causes_find(&taken->counts, &given->card);
    for (const cause *each = given->causes.items; each < given->causes.items + given->causes.count;
         each++)
        taken->is_answered[each->kind] =
            stake_in(&left, each->kind) <= answered_share * each->stake_ns;
}

bool recount_answers(const recount *taken, fix which, const finding *found)
{
    for (cause_kind kind = 0; which == FIX_SHAPE && kind < CAUSE_COUNT; kind++)
        if (taken->is_answered[kind] && string_equal(found->rule, cause_rules[kind].name))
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

json_t *recount_describe(const diagnosis *given, const recount *taken, fix which)
{
    json_t *changes = json_array();
    if (!launch_counts_exist(&taken->counts))
        return changes;
    for (size_t i = 0; which == FIX_SHAPE && i < given->causes.count; i++) {
        const cause *found = &given->causes.items[i];
        if (taken->is_answered[found->kind])
            add_change(changes, cause_rules[found->kind].unit, found->figure,
                       cause_figure_in(&given->counts, found, &taken->counts));
    }
    access_figures before = sum_of_accesses(&given->counts);
    access_figures after = sum_of_accesses(&taken->counts);
    if (which == FIX_SHAPE && json_array_size(changes) == 0)
        add_change(changes, cause_rules[CAUSE_DIVERGENCE].unit, before.lanes / before.requests,
                   after.lanes / after.requests);
    if (which == FIX_RESTRICT && !given->counts.is_partial && !taken->counts.is_partial)
        add_change(changes, "loads and stores", before.lanes, after.lanes);
    return changes;
}
