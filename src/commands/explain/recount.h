/* What a winner's fixes change in the counts, and so which causes they answer. */
#pragma once

#include "advice/fixes.h"
#include "commands/explain/diagnosis.h"

/* Zeroed is a winner that was not counted. The counts are lent, and are of one size. */
typedef struct recount {
    combination winner;
    const launch_counts *before;
    const launch_counts *after;
    bool is_answered[CAUSE_COUNT]; /* by the winner's rewrites or its launch shape */
} recount;

/* Whether any of its fixes can change the counts. */
bool recount_is_wanted(const diagnosis *given, combination winner);

recount recount_compare(const diagnosis *given, combination winner, const launch_counts *before,
                        const launch_counts *after);

/* Whether the fix is meant for the finding's rule, or these counts show that it mends it. */
bool recount_answers(const recount *taken, fix which, const char *rule);

/* The figures that one of the winner's fixes changes, each with its `unit`, `before` and `after`.
 */
json_t *recount_describe(const diagnosis *given, const recount *taken, fix which);
