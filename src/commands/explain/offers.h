/* The two winners as the result has them, whether they were timed or only counted. */
#pragma once

#include "commands/explain/declined.h"
#include "commands/explain/recount.h"

/* All is lent. */
typedef struct offers {
    const fix_catalogue *catalogue;
    const diagnosis *known;
    combination identical;
    combination fastest;
    recount recounts[2]; /* of those two */
    /* NaN for one that has no time. NULL if none has. */
    double (*time_of)(const void *timer, combination which);
    const void *timer;
} offers;

/* A winner without one of its fixes. Where both winners have the fix in different forms, the
 * second's is set against the first's. */
combination offers_without(combination identical, combination winner, fix which);

/* A result's `identical` or `fastest`, with no `errors` yet. */
json_t *offers_describe(const offers *made, combination winner, const finding_list *findings);

/* The same where nothing was measured, or nothing is offered. */
json_t *describe_no_gain(double median_ns);

/* Gives the finding its `fix`, and returns true; or else its `declined`, if it is a cause. */
bool offers_answer(const offers *made, const rewrite_fates *fates, const finding *found);
