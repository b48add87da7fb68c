/* Medians and their intervals, with no assumption about the distribution. */
#ifndef MEASURE_STATISTICS_H
#define MEASURE_STATISTICS_H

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

#endif
