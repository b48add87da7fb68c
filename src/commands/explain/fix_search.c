/* Searching the combinations of fixes. They interact: two that gain nothing alone can gain much
 * together. So the switches, which have one form, are tried in every combination, and the fixes
 * with several forms one at a time on top. */
#include "commands/explain/fix_search.h"

enum { MOST_IN_BATCH = 64 };

static const double least_gain = 1.04;
static const double least_saving_ns = 200;

bool is_real_gain(double before_ns, double after_ns)
{
    return before_ns > least_gain * after_ns && before_ns - after_ns > least_saving_ns;
}

combination combination_with(combination base, fix changed, unsigned form)
{
    base.forms[changed] = (unsigned char)form;
    return base;
}

bool combination_equal(combination first, combination second)
{
    return memcmp(first.forms, second.forms, sizeof first.forms) == 0;
}

combination combination_structure(combination whole)
{
    for (fix each = 0; each < FIX_COUNT; each++)
        if (fix_table[each].effect != FIX_KEEPS_BYTES)
            whole.forms[each] = 0;
    return whole;
}

const measured_combination *fix_search_find(const fix_search *search, combination which)
{
    for (size_t i = 0; i < search->known.count; i++)
        if (combination_equal(search->known.items[i].which, which))
            return &search->known.items[i];
    return NULL;
}

typedef struct batch {
    measured_combination wanted[MOST_IN_BATCH];
    size_t count;
} batch;

static void want_one(const fix_search *search, combination which, batch *next)
{
    for (size_t i = 0; i < next->count; i++)
        if (combination_equal(next->wanted[i].which, which))
            return;
    if (!fix_search_find(search, which) && next->count < MOST_IN_BATCH)
        next->wanted[next->count++] = (measured_combination){.which = which};
}

static void want(const fix_search *search, combination which, batch *next)
{
    want_one(search, combination_structure(which), next);
    want_one(search, which, next);
}

static ww_status measure(fix_search *search, batch *next)
{
    if (next->count > 0)
        WW_TRY(search->measure(search->context, next->wanted, next->count));
    for (size_t i = 0; i < next->count; i++)
        WW_TRY(LIST_PUSH(&search->known, next->wanted[i]));
    next->count = 0;
    return WW_OK;
}

/* A change of rounding must not be able to hide a change of structure that alters the output. */
bool fix_search_qualifies(const fix_search *search, combination which, fidelity wanted)
{
    for (fix each = 0; each < FIX_COUNT && wanted == FIDELITY_IDENTICAL; each++)
        if (which.forms[each] && fix_table[each].effect == FIX_APPROXIMATES)
            return false;
    const measured_combination *whole = fix_search_find(search, which);
    const measured_combination *structure = fix_search_find(search, combination_structure(which));
    return whole && structure && whole->output >= wanted && structure->output == FIDELITY_IDENTICAL;
}

static double time_of(const fix_search *search, combination measured)
{
    return fix_search_find(search, measured)->time_ns;
}

static combination best_known(const fix_search *search, fidelity wanted)
{
    const measured_combination *best = &search->known.items[0];
    for (size_t i = 1; i < search->known.count; i++) {
        const measured_combination *each = &search->known.items[i];
        if (each->time_ns < best->time_ns && fix_search_qualifies(search, each->which, wanted))
            best = each;
    }
    return best->which;
}

static ww_status try_forms(fix_search *search, fix varied)
{
    batch next = {0};
    for (fidelity wanted = FIDELITY_CLOSE; wanted <= FIDELITY_IDENTICAL; wanted++)
        for (unsigned form = 0; form <= search->form_counts[varied]; form++)
            want(search, combination_with(best_known(search, wanted), varied, form), &next);
    return measure(search, &next);
}

static ww_status try_switches(fix_search *search)
{
    fix switches[FIX_COUNT];
    unsigned count = 0;
    for (fix each = 0; each < FIX_COUNT; each++)
        if (!fix_table[each].has_several_forms && search->form_counts[each] > 0)
            switches[count++] = each;
    batch next = {0};
    combination which = best_known(search, FIDELITY_IDENTICAL);
    for (unsigned mask = 0; mask < 1U << count; mask++) {
        for (unsigned i = 0; i < count; i++)
            which.forms[switches[i]] = mask >> i & 1;
        want(search, which, &next);
    }
    return measure(search, &next);
}

/* Also without each of its fixes in turn. */
static ww_status measure_with_parts(fix_search *search, combination whole)
{
    batch next = {0};
    want(search, whole, &next);
    for (fix each = 0; each < FIX_COUNT; each++)
        want(search, combination_with(whole, each, 0), &next);
    return measure(search, &next);
}

/* Drops the fix that is missed least, for as long as the result stays within noise of the best. */
static ww_status simplify(fix_search *search, fidelity wanted, combination *winner)
{
    *winner = best_known(search, wanted);
    double best_ns = time_of(search, *winner);
    for (;;) {
        WW_TRY(measure_with_parts(search, *winner));
        const measured_combination *simpler = NULL;
        for (fix each = 0; each < FIX_COUNT; each++) {
            combination without = combination_with(*winner, each, 0);
            if (winner->forms[each] && fix_search_qualifies(search, without, wanted) &&
                (!simpler || time_of(search, without) < simpler->time_ns))
                simpler = fix_search_find(search, without);
        }
        if (!simpler || (is_real_gain(simpler->time_ns, best_ns) &&
                         is_real_gain(simpler->time_ns, time_of(search, *winner))))
            return WW_OK;
        *winner = simpler->which;
    }
}

/* The second winner takes the first's forms, wherever that costs nothing. */
static ww_status align_winners(fix_search *search)
{
    double best_ns = time_of(search, search->fastest);
    for (fix each = FIX_COUNT; each-- > 0;) {
        unsigned form = search->identical.forms[each];
        if (!fix_table[each].has_several_forms || form == 0 || search->fastest.forms[each] == 0)
            continue;
        combination aligned = combination_with(search->fastest, each, form);
        WW_TRY(measure_with_parts(search, aligned));
        if (fix_search_qualifies(search, aligned, FIDELITY_CLOSE) &&
            !is_real_gain(time_of(search, aligned), best_ns))
            search->fastest = aligned;
    }
    return WW_OK;
}

ww_status fix_search_run(fix_search *search)
{
    batch first = {.count = 1};
    WW_TRY(measure(search, &first));
    /* The shape comes first, because a bad one makes every other trial slow, and last again. */
    WW_TRY(try_forms(search, FIX_SHAPE));
    WW_TRY(try_switches(search));
    for (fix each = FIX_COUNT; each-- > 0;)
        if (fix_table[each].has_several_forms)
            WW_TRY(try_forms(search, each));
    WW_TRY(try_switches(search));
    WW_TRY(simplify(search, FIDELITY_IDENTICAL, &search->identical));
    WW_TRY(simplify(search, FIDELITY_CLOSE, &search->fastest));
    WW_TRY(align_winners(search));
    if (!is_real_gain(time_of(search, search->identical), time_of(search, search->fastest)))
        search->fastest = search->identical;
    return WW_OK;
}

void fix_search_free(fix_search *search)
{
    free(search->known.items);
    search->known.items = NULL;
}
