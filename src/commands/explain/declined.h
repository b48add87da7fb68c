/* What became of each kind of rewrite, and so why a cause is left unanswered. */
#pragma once

#include "advice/fix_catalogue.h"

/* A later one says more about a kind than an earlier one. */
typedef enum rewrite_fate {
    FATE_UNTRIED,
    FATE_FAILED_TRIAL,
    FATE_NO_GAIN, /* unless it is offered */
    FATE_FAILED_VERIFICATION
} rewrite_fate;

/* Zeroed is empty. */
typedef struct rewrite_fates {
    rewrite_fate fates[REWRITE_COUNT];
    char words[REWRITE_COUNT][320];
} rewrite_fates;

/* For each rewrite of the combination. `words` go on from "the rewrite". */
void fates_record(rewrite_fates *known, combination which, rewrite_fate fate, const char *words);

/* Records it, and notes it too, since a lesser fix may yet answer the finding. The reason is the
 * thread's message. */
void fates_record_failed_verification(rewrite_fates *known, combination chain,
                                      finding_list *findings);

/* Gives a counted cause that no fix answers its `declined`. */
void declined_explain(const fix_catalogue *catalogue, const rewrite_fates *known,
                      const finding *found);
