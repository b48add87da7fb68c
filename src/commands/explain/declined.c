/* Saying why no rewrite answers a cause. */
#include "commands/explain/declined.h"

#include "advice/causes.h"

void fates_record(rewrite_fates *known, combination which, rewrite_fate fate, const char *words)
{
    for (fix each = 0; fix_is_rewrite(each); each++) {
        if (which.forms[each] && fate > known->fates[each]) {
            known->fates[each] = fate;
            FORMAT(known->words[each], "%.*s", FIRST_LINE(words));
        }
    }
}

void fates_record_failed_verification(rewrite_fates *known, combination chain,
                                      finding_list *findings)
{
    char words[sizeof known->words[0]];
    FORMAT(words, "failed verification: %.*s", FIRST_LINE(ww_last_error()));
    fates_record(known, chain, FATE_FAILED_VERIFICATION, words);
    text names = {0};
    for (fix each = 0; fix_is_rewrite(each); each++)
        if (chain.forms[each])
            text_join(&names, "` with `", rewrite_table[each].name);
    findings_note(findings, "the rewrite `%s` is not offered, since it %s", text_string(&names),
                  words);
    text_free(&names);
}

/* How much its words tell: most for one that was tried, and least for one that does not suit. */
static int rank_of(const fix_catalogue *catalogue, const rewrite_fates *known, rewrite_kind kind)
{
    const rewrite_outcome *outcome = &catalogue->outcomes[kind];
    if (known->fates[kind] != FATE_UNTRIED)
        return REWRITE_MADE + (int)known->fates[kind];
    return outcome->words[0] && outcome->verdict != REWRITE_MADE ? 1 + (int)outcome->verdict : 0;
}

void declined_explain(const fix_catalogue *catalogue, const rewrite_fates *known,
                      const finding *found)
{
    bool is_cause = false;
    for (cause_kind kind = 0; kind < CAUSE_COUNT; kind++)
        is_cause |= string_equal(found->rule, cause_rules[kind].name);
    rewrite_kind best = REWRITE_COUNT;
    int best_rank = 0;
    for (rewrite_kind kind = 0; is_cause && kind < REWRITE_COUNT; kind++) {
        int rank = rank_of(catalogue, known, kind);
        if (rank > best_rank && string_is_any(found->rule, rewrite_table[kind].rules)) {
            best = kind;
            best_rank = rank;
        }
    }
    if (best == REWRITE_COUNT)
        return;
    result_set(
        found->details, "declined",
        known->fates[best] == FATE_UNTRIED
            ? result_string(catalogue->outcomes[best].words)
            : result_printf("the rewrite `%s` %s", rewrite_table[best].name, known->words[best]));
}
