/* Searching the combinations of fixes. They interact: two that gain nothing alone can gain much
 * together. So all chains of rewrites are tried, and all combinations of the switches, which have
 * one form. The forms of the other fixes are varied one fix at a time. */
#include "commands/explain/fix_search.h"

enum { MOST_IN_BATCH = 2 * MOST_CHAINS, MOST_TUNED_CHAINS = 2 };

static const double least_gain = 1.04;
static const double least_saving_ns = 200;

/* Other forms seldom make up for more than this. */
static const double tuning_reach = 1.5;
/* A tier that another structure beats by this much is not tuned further. */
static const double hopeless_lag = 4;

static const fidelity tiers[] = {FIDELITY_CLOSE, FIDELITY_IDENTICAL};

bool is_real_gain(double before_ns, double after_ns)
{
    return before_ns > least_gain * after_ns && before_ns - after_ns > least_saving_ns;
}

static measured_combination *find(const fix_search *search, combination which)
{
    FOR_EACH (measured_combination, each, search->known)
        if (combination_equal(each->which, which))
            return each;
    return NULL;
}

const measured_combination *fix_search_find(const fix_search *search, combination which)
{
    return find(search, which);
}

static double time_of(const fix_search *search, combination measured)
{
    return find(search, measured)->time_ns;
}

/* Where one form was wrong, no form of those rewrites is trusted. */
static fidelity limit_of_chain(const fix_search *search, combination which)
{
    fidelity limit = FIDELITY_IDENTICAL;
    for (size_t i = 0; i < search->verified_count; i++) {
        const verified_chain *each = &search->verified[i];
        if (combination_kinds(each->chain) == combination_kinds(which))
            limit = fidelity_worse(limit, each->output);
    }
    return limit;
}

/* A change of rounding must not be able to hide a change of structure that alters the output. */
static bool qualifies(const fix_search *search, combination which, fidelity wanted)
{
    for (fix each = 0; each < FIX_COUNT && wanted == FIDELITY_IDENTICAL; each++)
        if (which.forms[each] && fix_row(each).effect == FIX_APPROXIMATES)
            return false;
    const measured_combination *whole = find(search, which);
    const measured_combination *structure = find(search, combination_structure(which));
    if (!whole || !structure)
        return false;
    fidelity firm = fidelity_worse(structure->output, limit_of_chain(search, which));
    return firm >= FIDELITY_ROUNDED && fidelity_worse(whole->output, firm) >= wanted;
}

/* A chain by itself is left to verify_chain(). */
static void vet(fix_search *search, combination which)
{
    measured_combination *measured = find(search, which);
    if (search->vet && !measured->is_vetted && !combination_equal(which, combination_chain(which)))
        measured->output = fidelity_worse(measured->output, search->vet(search->context, measured));
    measured->is_vetted = true;
}

/* Returns false if there is no room for the outcome. */
static bool verify_chain(fix_search *search, combination chain)
{
    bool is_known = !search->verify_chain || combination_is_empty(chain);
    for (size_t i = 0; i < search->verified_count; i++)
        is_known |= combination_equal(search->verified[i].chain, chain);
    if (is_known || search->verified_count == COUNT_OF(search->verified))
        return is_known;
    search->verified[search->verified_count++] =
        (verified_chain){chain, search->verify_chain(search->context, chain)};
    return true;
}

bool fix_search_approves(fix_search *search, combination which, fidelity wanted)
{
    if (qualifies(search, which, wanted) && !verify_chain(search, combination_chain(which)))
        find(search, which)->output = FIDELITY_NONE;
    if (qualifies(search, which, wanted))
        vet(search, combination_structure(which));
    if (qualifies(search, which, wanted))
        vet(search, which);
    return combination_is_empty(which) || qualifies(search, which, wanted);
}

/* One with rewrites is dear to vet, so that waits until it has won. */
static combination best_known(fix_search *search, fidelity wanted)
{
    for (;;) {
        const measured_combination *best = &search->known.items[0];
        FOR_EACH (const measured_combination, each, search->known)
            if (each->time_ns < best->time_ns && qualifies(search, each->which, wanted))
                best = each;
        if (combination_has_rewrite(best->which) ||
            fix_search_approves(search, best->which, wanted))
            return best->which;
    }
}

static bool is_far_behind(fix_search *search, combination which)
{
    combination fastest = best_known(search, FIDELITY_CLOSE);
    return combination_kinds(which) != combination_kinds(fastest) &&
           time_of(search, which) > hopeless_lag * time_of(search, fastest);
}

typedef struct batch {
    measured_combination wanted[MOST_IN_BATCH];
    size_t count;
} batch;

static bool suits(const fix_search *search, combination which, fix changed)
{
    int registers = 0;
    FOR_EACH (const measured_combination, each, search->known)
        if (registers == 0 &&
            combination_equal(combination_chain(each->which), combination_chain(which)))
            registers = each->registers;
    return !search->suits || search->suits(search->context, which, changed, registers);
}

static void want_one(const fix_search *search, combination which, batch *next)
{
    for (size_t i = 0; i < next->count; i++)
        if (combination_equal(next->wanted[i].which, which))
            return;
    if (!find(search, which) && next->count < MOST_IN_BATCH)
        next->wanted[next->count++] = (measured_combination){.which = which};
}

static void want(const fix_search *search, combination base, fix changed, unsigned form,
                 batch *next)
{
    combination which = combination_with(base, changed, form);
    if (find(search, which) || !suits(search, which, changed))
        return;
    want_one(search, combination_structure(which), next);
    want_one(search, which, next);
}

static void want_forms(const fix_search *search, combination base, fix varied, batch *next)
{
    for (unsigned form = 0; form <= search->form_counts[varied]; form++)
        want(search, base, varied, form, next);
}

static void want_switches(const fix_search *search, combination base, batch *next)
{
    fix switches[FIX_COUNT];
    unsigned count = 0;
    for (fix each = FIX_SHAPE; each < FIX_COUNT; each++)
        if (!fix_row(each).has_several_forms && search->form_counts[each] > 0 &&
            suits(search, combination_with(base, each, 1), each))
            switches[count++] = each;
    for (unsigned mask = 0; count > 0 && mask < 1U << count; mask++) {
        for (unsigned i = 0; i < count; i++)
            base.forms[switches[i]] = mask >> i & 1;
        want(search, base, switches[0], mask & 1, next);
    }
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

static bool has_time(fix_search *search)
{
    search->was_cut_short |= search->is_late && search->is_late(search->context);
    return !search->was_cut_short;
}

static ww_status try_forms(fix_search *search, fix varied)
{
    batch next = {0};
    for (size_t i = 0; i < COUNT_OF(tiers); i++) {
        combination best = best_known(search, tiers[i]);
        if (!is_far_behind(search, best) && (best.forms[varied] || !fix_is_rewrite(varied)))
            want_forms(search, best, varied, &next);
    }
    return measure(search, &next);
}

static ww_status try_switches(fix_search *search)
{
    batch next = {0};
    combination identical = best_known(search, FIDELITY_IDENTICAL);
    combination fastest = best_known(search, FIDELITY_CLOSE);
    want_switches(search, identical, &next);
    if (!combination_equal(combination_chain(identical), combination_chain(fastest)) ||
        !qualifies(search, combination_structure(fastest), FIDELITY_IDENTICAL))
        want_switches(search, fastest, &next);
    return measure(search, &next);
}

/* Each also with the best shape so far, unless it sets its own. */
static ww_status try_chains(fix_search *search, unsigned shape)
{
    batch next = {0};
    for (size_t i = 0; i < search->chain_count; i++) {
        want(search, search->chains[i], FIX_SHAPE, 0, &next);
        want(search, search->chains[i], FIX_SHAPE, shape, &next);
    }
    return measure(search, &next);
}

/* The fastest that has rewrites, at most a shape besides, and either just these kinds or any
 * others; or NULL. */
static const measured_combination *best_chain(const fix_search *search, fidelity wanted,
                                              unsigned kinds, bool has_kinds)
{
    const measured_combination *best = NULL;
    FOR_EACH (const measured_combination, each, search->known) {
        combination chain = combination_with(each->which, FIX_SHAPE, 0);
        if (combination_has_rewrite(chain) && combination_equal(chain, combination_chain(chain)) &&
            (combination_kinds(chain) == kinds) == has_kinds &&
            qualifies(search, each->which, wanted) && (!best || each->time_ns < best->time_ns))
            best = each;
    }
    return best;
}

static ww_status tune_chain(fix_search *search, fidelity wanted, unsigned kinds)
{
    batch next = {0};
    for (fix each = 0; fix_is_rewrite(each); each++) {
        combination best = best_chain(search, wanted, kinds, true)->which;
        if (best.forms[each] && has_time(search))
            want_forms(search, best, each, &next);
        WW_TRY(measure(search, &next));
    }
    if (has_time(search))
        want_switches(search, best_chain(search, wanted, kinds, true)->which, &next);
    return measure(search, &next);
}

/* A chain may win only with the switches, so the best are tuned even if other fixes lead. */
static ww_status tune_chains(fix_search *search, fidelity wanted)
{
    const measured_combination *first = best_chain(search, wanted, 0, false);
    if (!first || (wanted == FIDELITY_IDENTICAL && is_far_behind(search, first->which)))
        return WW_OK;
    unsigned kinds[MOST_TUNED_CHAINS] = {combination_kinds(first->which)};
    const measured_combination *second = best_chain(search, wanted, kinds[0], false);
    if (second && second->time_ns < tuning_reach * first->time_ns)
        kinds[1] = combination_kinds(second->which);
    for (size_t i = 0; i < COUNT_OF(kinds) && kinds[i]; i++)
        WW_TRY(tune_chain(search, wanted, kinds[i]));
    return WW_OK;
}

/* Also without each of its fixes in turn. */
static ww_status measure_with_parts(fix_search *search, combination whole)
{
    batch next = {0};
    for (fix each = 0; each < FIX_COUNT; each++)
        want(search, whole, each, 0, &next);
    return measure(search, &next);
}

/* The fastest that has none of the winner's rewrites, or that lacks one of its fixes; or NULL. */
static const measured_combination *find_simpler(const fix_search *search, combination winner,
                                                fidelity wanted)
{
    const measured_combination *simpler = NULL;
    FOR_EACH (const measured_combination, other, search->known) {
        bool is_simpler = combination_has_rewrite(winner) && !combination_has_rewrite(other->which);
        for (fix each = 0; each < FIX_COUNT; each++)
            is_simpler |= winner.forms[each] &&
                          combination_equal(other->which, combination_with(winner, each, 0));
        if (is_simpler && (!simpler || other->time_ns < simpler->time_ns) &&
            (combination_is_empty(other->which) || qualifies(search, other->which, wanted)))
            simpler = other;
    }
    return simpler;
}

/* Drops the fix that is missed least, for as long as the result stays within noise of the best. */
static ww_status simplify(fix_search *search, fidelity wanted, combination *winner)
{
    *winner = best_known(search, wanted);
    double best_ns = time_of(search, *winner);
    for (;;) {
        WW_TRY(measure_with_parts(search, *winner));
        const measured_combination *simpler = find_simpler(search, *winner, wanted);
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
    if (combination_kinds(search->identical) != combination_kinds(search->fastest))
        return WW_OK;
    for (fix each = FIX_COUNT; each-- > 0;) {
        unsigned form = search->identical.forms[each];
        if (!fix_row(each).has_several_forms || form == 0 || search->fastest.forms[each] == 0)
            continue;
        combination aligned = combination_with(search->fastest, each, form);
        batch next = {0};
        want(search, aligned, each, form, &next);
        WW_TRY(measure(search, &next));
        if (qualifies(search, aligned, FIDELITY_CLOSE) &&
            !is_real_gain(time_of(search, aligned), best_ns))
            search->fastest = aligned;
    }
    return measure_with_parts(search, search->fastest);
}

static ww_status choose_winners(fix_search *search)
{
    for (size_t i = 0; i < COUNT_OF(tiers); i++)
        WW_TRY(tune_chains(search, tiers[i]));
    for (fix each = FIX_COUNT; each-- > 0;)
        if (fix_row(each).has_several_forms && has_time(search) &&
            (!fix_is_rewrite(each) || best_known(search, FIDELITY_CLOSE).forms[FIX_FAST_MATH]))
            WW_TRY(try_forms(search, each));
    if (has_time(search))
        WW_TRY(try_switches(search));
    WW_TRY(simplify(search, FIDELITY_IDENTICAL, &search->identical));
    WW_TRY(simplify(search, FIDELITY_CLOSE, &search->fastest));
    WW_TRY(align_winners(search));
    if (!is_real_gain(time_of(search, search->identical), time_of(search, search->fastest)))
        search->fastest = search->identical;
    return WW_OK;
}

ww_status fix_search_run(fix_search *search)
{
    batch first = {.count = search->known.count == 0};
    WW_TRY(measure(search, &first));
    /* The shape comes first, because a bad one makes every other trial slow, and later again. */
    WW_TRY(try_forms(search, FIX_SHAPE));
    WW_TRY(try_switches(search));
    WW_TRY(try_chains(search, best_known(search, FIDELITY_CLOSE).forms[FIX_SHAPE]));
    /* Each round but the last rules out a winner, and what was measured stays known. */
    do {
        WW_TRY(choose_winners(search));
    } while (!fix_search_approves(search, search->fastest, FIDELITY_CLOSE) ||
             !fix_search_approves(search, search->identical, FIDELITY_IDENTICAL));
    return WW_OK;
}

void fix_search_free(fix_search *search)
{
    free(search->known.items);
    search->known.items = NULL;
}
