/* Searching the combinations of fixes. They interact: two that gain nothing alone can gain much
 * together, so the switches are tried in every combination, and the rest one at a time on top. */
#include "advice/fix_search.h"

#include <string.h>

enum { MOST_IN_BATCH = 64 };

static const double least_gain = 1.04;
static const double least_saving_ns = 200;

static const fix switches[] = {FIX_RESTRICT, FIX_LITERALS, FIX_FUNCTIONS, FIX_FAST_MATH};
static const fix dials[] = {FIX_UNROLL, FIX_BOUNDS, FIX_SHAPE};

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
    memset(whole.forms + FIX_LITERALS, 0, FIX_COUNT - FIX_LITERALS);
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

/* A change of rounding must not be able to hide a change of structure that alters the output. Fast
 * math flushes and approximates on inputs that no trial has, so it never keeps the bytes. */
static bool qualifies(const fix_search *search, const measured_combination *asked, fidelity wanted)
{
    const measured_combination *structure =
        asked ? fix_search_find(search, combination_structure(asked->which)) : NULL;
    if (asked && asked->which.forms[FIX_FAST_MATH] && wanted == FIDELITY_IDENTICAL)
        return false;
    return structure && asked->output >= wanted && structure->output == FIDELITY_IDENTICAL;
}

bool fix_search_qualifies(const fix_search *search, combination which, fidelity wanted)
{
    return qualifies(search, fix_search_find(search, which), wanted);
}

static combination best_known(const fix_search *search, fidelity wanted)
{
    const measured_combination *best = &search->known.items[0];
    for (size_t i = 1; i < search->known.count; i++) {
        const measured_combination *each = &search->known.items[i];
        if (qualifies(search, each, wanted) && each->time_ns < best->time_ns)
            best = each;
    }
    return best->which;
}

static ww_status turn_dial(fix_search *search, fix dial)
{
    batch next = {0};
    for (fidelity wanted = FIDELITY_CLOSE; wanted <= FIDELITY_IDENTICAL; wanted++)
        for (unsigned form = 0; form <= search->form_counts[dial]; form++)
            want(search, combination_with(best_known(search, wanted), dial, form), &next);
    return measure(search, &next);
}

static ww_status try_switches(fix_search *search)
{
    batch next = {0};
    for (unsigned mask = 0; mask < 1U << COUNT_OF(switches); mask++) {
        combination which = best_known(search, FIDELITY_IDENTICAL);
        for (size_t i = 0; i < COUNT_OF(switches); i++)
            which.forms[switches[i]] = (mask >> i & 1) && search->form_counts[switches[i]] > 0;
        want(search, which, &next);
    }
    return measure(search, &next);
}

/* Drops the fix that is missed least, for as long as the result stays within noise of the best. */
static ww_status simplify(fix_search *search, fidelity wanted, combination *winner)
{
    *winner = best_known(search, wanted);
    double best_ns = fix_search_find(search, *winner)->time_ns;
    for (;;) {
        batch next = {0};
        for (fix each = 0; each < FIX_COUNT; each++)
            want(search, combination_with(*winner, each, 0), &next);
        WW_TRY(measure(search, &next));
        const measured_combination *simpler = NULL;
        for (fix each = 0; each < FIX_COUNT; each++) {
            const measured_combination *without =
                fix_search_find(search, combination_with(*winner, each, 0));
            if (winner->forms[each] && qualifies(search, without, wanted) &&
                (!simpler || without->time_ns < simpler->time_ns))
                simpler = without;
        }
        double own_ns = fix_search_find(search, *winner)->time_ns;
        if (!simpler ||
            (is_real_gain(simpler->time_ns, best_ns) && is_real_gain(simpler->time_ns, own_ns)))
            return WW_OK;
        *winner = simpler->which;
    }
}

/* The second winner builds on the first, wherever that costs nothing. */
static ww_status align_winners(fix_search *search)
{
    double best_ns = fix_search_find(search, search->fastest)->time_ns;
    for (size_t i = 0; i < COUNT_OF(dials); i++) {
        unsigned form = search->identical.forms[dials[i]];
        if (form == 0 || search->fastest.forms[dials[i]] == 0)
            continue;
        batch next = {0};
        combination aligned = combination_with(search->fastest, dials[i], form);
        want(search, aligned, &next);
        for (fix each = 0; each < FIX_COUNT; each++)
            want(search, combination_with(aligned, each, 0), &next);
        WW_TRY(measure(search, &next));
        const measured_combination *measured = fix_search_find(search, aligned);
        if (qualifies(search, measured, FIDELITY_CLOSE) &&
            !is_real_gain(measured->time_ns, best_ns))
            search->fastest = aligned;
    }
    return WW_OK;
}

ww_status fix_search_run(fix_search *search)
{
    batch first = {.count = 1};
    WW_TRY(measure(search, &first));
    /* The shape comes first, because a bad one makes every other trial slow. */
    WW_TRY(turn_dial(search, FIX_SHAPE));
    WW_TRY(try_switches(search));
    for (size_t i = 0; i < COUNT_OF(dials); i++)
        WW_TRY(turn_dial(search, dials[i]));
    WW_TRY(try_switches(search));
    WW_TRY(simplify(search, FIDELITY_IDENTICAL, &search->identical));
    WW_TRY(simplify(search, FIDELITY_CLOSE, &search->fastest));
    WW_TRY(align_winners(search));
    if (!is_real_gain(fix_search_find(search, search->identical)->time_ns,
                      fix_search_find(search, search->fastest)->time_ns))
        search->fastest = search->identical;
    return WW_OK;
}

void fix_search_free(fix_search *search)
{
    free(search->known.items);
    search->known.items = NULL;
}
