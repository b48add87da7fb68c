/* From the comparisons of the outputs to a verdict, messages and notes. */
#pragma once

#include "verify/verification.h"

/* Worst last. */
typedef enum verdict {
    VERDICT_UNCHECKED,
    VERDICT_MATCH,
    VERDICT_ROUNDING,
    VERDICT_EMPTY, /* shown as unchecked: what was compared proves nothing */
    VERDICT_MISMATCH
} verdict;

/* What a verification concludes, which is shown as a result's `check`. Zeroed is empty. */
typedef struct verification_outcome {
    verdict verdict;
    const char *against; /* a literal; NULL for nothing */
    text reason;
    json_t *details; /* further keys, which are only shown; may be NULL */
} verification_outcome;

const char *verdict_name(verdict named);

/* Makes it an outcome that has only these two. */
void outcome_set(verification_outcome *outcome, verdict given, const char *reason);

/* For a kernel in which the checker found an error: a pass becomes VERDICT_EMPTY. */
void outcome_withhold_pass(verification_outcome *outcome);

json_t *outcome_describe(const verification_outcome *outcome);

/* Makes it the result's `check`. A mismatch fails the command. */
void outcome_report(const verification_outcome *outcome, command_context *context);

void outcome_free(verification_outcome *outcome);

/* The worst of the outputs' verdicts. */
verdict verification_verdict(const verification *state);

/* `values` is empty, or names the inputs that stood in for the job's own. */
void verification_conclude(const verification *state, const char *values,
                           verification_outcome *concluded);
