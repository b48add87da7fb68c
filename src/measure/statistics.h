/* Medians and their intervals, with no assumption about the distribution. */
#pragma once

#include "base/status.h"

#include <stddef.h>

typedef struct summary {
    double median;
    double low; /* NaN for a single value */
    double high;
    double confidence; /* that the true median lies between them: 0.95 or more from six values */
} summary;

/* Sorts `values`. There must be at least one. */
summary summarise_in_place(double *values, size_t count);
ww_status summarise(const double *values, size_t count, summary *result);

/* The median of the ratios within rounds, which cancels drift. */
ww_status ratio_paired(const double *values, const double *bases, size_t count, summary *ratio);

/* For separate runs: from the worst case of the two intervals to the best. */
summary ratio_unpaired(summary value, summary base);

/* For a ratio of times: "faster" or "slower" if its interval is wholly beyond 1%, "same" if it is
 * wholly within 2% and not beyond 1%, and else "unclear". */
const char *ratio_verdict(summary ratio);
