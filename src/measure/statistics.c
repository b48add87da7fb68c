/* Medians and their intervals, with no assumption about the distribution. */
#include "measure/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_values(const void *first, const void *second)
{
    double left = *(const double *)first;
    double right = *(const double *)second;
    return (left > right) - (left < right);
}

/* The number of values below the true median is binomial. Returns how many can be cut from each
 * end while the rest still hold it 95 times in 100, or as often as the whole range does. */
static size_t values_to_trim(size_t count, double *confidence)
{
    double log_chance = -(double)count * M_LN2;
    double tail = exp(log_chance);
    size_t trimmed = 0;
    for (;; trimmed++) {
        log_chance += log((double)(count - trimmed) / (double)(trimmed + 1));
        if (tail + exp(log_chance) > 0.025)
            break;
        tail += exp(log_chance);
    }
    *confidence = 1 - 2 * tail;
    return trimmed;
}

summary summarise_in_place(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    summary result = {(values[(count - 1) / 2] + values[count / 2]) / 2, NAN, NAN, NAN};
    if (count > 1) {
        size_t trimmed = values_to_trim(count, &result.confidence);
        result.low = values[trimmed];
        result.high = values[count - 1 - trimmed];
    }
    return result;
}

ww_status ratio_paired(const double *values, const double *bases, size_t count, summary *ratio)
{
    double *ratios = malloc(count * sizeof *ratios);
    if (!ratios)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++)
        ratios[i] = values[i] == bases[i] ? 1 : values[i] / bases[i];
    *ratio = summarise_in_place(ratios, count);
    free(ratios);
    return WW_OK;
}

summary ratio_unpaired(summary value, summary base)
{
    return (summary){value.median / base.median, value.low / base.high, value.high / base.low,
                     fmin(value.confidence, base.confidence)};
}

/* Where a kernel's code lies can move its time by a fraction of a percent, which no number of
 * samples averages out. Under six samples the interval is too weak to say anything. */
const char *ratio_verdict(summary ratio)
{
    const double least_change = 1.01;
    const double widest_sameness = 1.02;
    if (ratio.confidence < 0.95)
        return "unclear";
    if (ratio.low > least_change)
        return "slower";
    if (ratio.high < 1 / least_change)
        return "faster";
    return ratio.high <= widest_sameness && ratio.low >= 1 / widest_sameness ? "same" : "unclear";
}

ww_status summarise(const double *values, size_t count, summary *result)
{
    double *sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return FAIL_MEMORY();
    memcpy(sorted, values, count * sizeof *sorted);
    *result = summarise_in_place(sorted, count);
    free(sorted);
    return WW_OK;
}
