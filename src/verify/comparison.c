/* Comparing an output with what it should be. */
#include "verify/comparison.h"

#include <float.h>

enum { BATCH = 1024, BINS_AN_OCTAVE = 8, LOWEST_OCTAVE = -64, ERROR_BINS = 128 * BINS_AN_OCTAVE };

static const double lenient_rtol = 1e-4;
static const double lenient_cancelling_share = 1e-3;
static const double noise_factor = 4;

/* Scaled by the largest value, whose square could overflow. Zeroed is empty. */
typedef struct square_sum {
    double scale;
    double sum;
    size_t count;
} square_sum;

static void add_square(square_sum *squares, double magnitude)
{
    squares->count++;
    if (magnitude > squares->scale) {
        double ratio = squares->scale / magnitude;
        squares->sum = squares->sum * ratio * ratio + 1;
        squares->scale = magnitude;
    } else if (magnitude > 0) {
        squares->sum += (magnitude / squares->scale) * (magnitude / squares->scale);
    }
}

static double root_mean_square(square_sum squares)
{
    return squares.count ? squares.scale * sqrt(squares.sum / (double)squares.count) : 0;
}

enum { SMALL_OCTAVES = DBL_MANT_DIG - DBL_MIN_EXP + 1, OCTAVES = SMALL_OCTAVES + DBL_MAX_EXP };

/* Values beyond a gap of so many octaves are of another kind than those below it, such as a mask or
 * a sentinel. A few values alone may lie that far below the rest by chance. */
enum { GAP_OCTAVES = 8, FEWEST_BELOW_GAP = 4 };

/* Of the finite expected values. */
typedef struct value_sizes {
    double all;     /* their root mean square */
    double inexact; /* that of those which were not met exactly */
    double small;   /* the upper quartile of those up to 1, zeros aside, down to a power of two */
    double below_gap[OCTAVES]; /* for each octave, that of all the values up to the next gap */
} value_sizes;

static size_t octave_of(double magnitude)
{
    int octave = ilogb(magnitude) + SMALL_OCTAVES;
    return (size_t)octave;
}

static void add_squares(square_sum *total, square_sum larger_values)
{
    double ratio = total->scale / larger_values.scale;
    *total = (square_sum){larger_values.scale, total->sum * ratio * ratio + larger_values.sum,
                          total->count + larger_values.count};
}

static void measure_below_gaps(const square_sum octaves[OCTAVES], value_sizes *sizes)
{
    square_sum below = {0};
    size_t settled = 0;
    size_t empty_count = 0;
    for (size_t octave = 0; octave < OCTAVES; octave++) {
        if (octaves[octave].count == 0) {
            empty_count++;
            continue;
        }
        if (empty_count >= GAP_OCTAVES && below.count >= FEWEST_BELOW_GAP)
            for (; settled < octave; settled++)
                sizes->below_gap[settled] = fmin(root_mean_square(below), sizes->all);
        empty_count = 0;
        add_squares(&below, octaves[octave]);
    }
    for (; settled < OCTAVES; settled++)
        sizes->below_gap[settled] = sizes->all;
}

static double upper_quartile(const size_t octave_counts[SMALL_OCTAVES], size_t total)
{
    size_t above = 0;
    for (int octave = 0; total > 0 && octave < SMALL_OCTAVES; octave++) {
        above += octave_counts[octave];
        if (4 * above >= total + 3)
            return ldexp(1, -octave);
    }
    return 0;
}

static void measure_sizes(array_view got, array_view expected, comparison_scope scope,
                          value_sizes *sizes)
{
    size_t size = element_info(expected.type)->size_bytes;
    square_sum all = {0};
    square_sum inexact = {0};
    size_t octave_counts[SMALL_OCTAVES] = {0};
    size_t small_count = 0;
    square_sum octaves[OCTAVES] = {0};
    double last_exact[SMALL_OCTAVES] = {0};
    for (size_t first = 0; first < expected.count; first += BATCH) {
        double values[BATCH];
        size_t batch = smaller(BATCH, expected.count - first);
        elements_get_floats(expected.type, expected.data, first, batch, values);
        for (size_t i = first; i < first + batch; i++) {
            double magnitude = fabs(values[i - first]);
            bool is_exact = is_same_at(got.data, expected.data, i, size);
            if (!isfinite(magnitude) || (scope.is_skipped && scope.is_skipped[i]) ||
                (is_exact && scope.before && is_same_at(scope.before, expected.data, i, size)))
                continue;
            add_square(&all, magnitude);
            if (!is_exact)
                add_square(&inexact, magnitude);
            if (magnitude > 0)
                add_square(&octaves[octave_of(magnitude)], magnitude);
            if (magnitude == 0 || magnitude > 1)
                continue;
            /* A mask, such as -1 for "none", counts once. */
            int octave = -ilogb(magnitude);
            if (is_exact && magnitude == last_exact[octave])
                continue;
            if (is_exact)
                last_exact[octave] = magnitude;
            octave_counts[octave]++;
            small_count++;
        }
    }
    sizes->all = root_mean_square(all);
    sizes->inexact = root_mean_square(inexact);
    sizes->small = upper_quartile(octave_counts, small_count);
    measure_below_gaps(octaves, sizes);
}

/* Functions such as tanhf and __sinf are accurate next to 1, not next to a small result, so some
 * absolute tolerance is needed. Large values have no say in it, and neither have a few. */
static tolerance settle_tolerance(const element_type *info, tolerance wanted,
                                  const value_sizes *sizes, bool is_lenient)
{
    double rtol = isnan(wanted.rtol) ? info->default_rtol : wanted.rtol;
    if (is_lenient)
        rtol = fmax(rtol, lenient_rtol);
    double smallest_normal = (double)(4 / info->highest);
    double atol = rtol * fmax(fmin(sizes->small, sizes->all), smallest_normal);
    if (is_lenient)
        return (tolerance){rtol, fmax(atol, wanted.atol)};
    return (tolerance){rtol, isnan(wanted.atol) ? atol : wanted.atol};
}

typedef struct judging {
    array_view got;
    array_view expected;
    bool is_lenient;
    double cancelling_share; /* the most that terms may add to a tolerance, over their size */
    value_sizes sizes;
} judging;

/* How large the terms may be that an element is the difference of. Nothing but noise is left of
 * terms as large as the values beyond a gap. */
static double size_of_terms(const judging *both, size_t index, double error)
{
    double magnitude = fabs(array_value(both->expected, index));
    if (!isfinite(magnitude) || magnitude <= noise_factor * error)
        return both->sizes.all;
    return both->sizes.below_gap[octave_of(magnitude)];
}

static ww_status judge(const judging *both, size_t index, comparison *result)
{
    double error;
    double allowed = 0;
    if (element_info(both->got.type)->is_float) {
        double value = array_value(both->got, index);
        double wanted = array_value(both->expected, index);
        if (both->is_lenient && (!isfinite(wanted) || isinf(value)))
            return WW_OK;
        error = value_distance(value, wanted);
        if (isfinite(wanted))
            allowed = result->used.atol + result->used.rtol * fabs(wanted);
    } else {
        error = (double)fabsl(element_get(both->got.type, both->got.data, index) -
                              element_get(both->expected.type, both->expected.data, index));
    }
    if (error > result->largest_error)
        result->largest_error = error;
    if (error <= allowed)
        return WW_OK;
    if (result->differing_count++ == 0)
        result->first_index = index;
    if (!result->may_be_rounding)
        return WW_OK;
    if (isnan(error)) {
        result->first_index =
            comparison_has_plain_error(result) ? comparison_first_unexplained(result) : index;
        result->may_be_rounding = false;
        result->differences.count = 0;
        return WW_OK;
    }
    bool may_cancel = error < allowed + both->cancelling_share * size_of_terms(both, index, error);
    return LIST_PUSH(&result->differences, ((difference){index, error, allowed, 0, may_cancel}));
}

ww_status compare_arrays(array_view got, array_view expected, comparison_scope scope,
                         tolerance wanted, comparison *result)
{
    const element_type *info = element_info(got.type);
    size_t size = info->size_bytes;
    *result = (comparison){.may_be_rounding = info->is_float || scope.is_lenient};
    if (!scope.is_skipped &&
        (got.count == 0 || memcmp(got.data, expected.data, got.count * size) == 0)) {
        result->compared_count = result->identical_count = got.count;
        return WW_OK;
    }
    judging both = {.got = got, .expected = expected, .is_lenient = scope.is_lenient};
    if (info->is_float) {
        measure_sizes(got, expected, scope, &both.sizes);
        result->inexact_size = both.sizes.inexact;
        result->used = settle_tolerance(info, wanted, &both.sizes, scope.is_lenient);
        if (scope.is_lenient)
            both.cancelling_share = fmax(result->used.rtol, lenient_cancelling_share);
        else if (isnan(wanted.atol))
            both.cancelling_share = result->used.rtol;
    }
    for (size_t i = 0; i < got.count; i++) {
        if (scope.is_skipped && scope.is_skipped[i])
            continue;
        result->compared_count++;
        if (is_same_at(got.data, expected.data, i, size))
            result->identical_count++;
        else
            WW_TRY(judge(&both, i, result));
    }
    return WW_OK;
}

bool is_all_nan(array_view array, comparison_scope scope)
{
    const element_type *info = element_info(array.type);
    bool has_nan = false;
    bool has_new_nan = false;
    bool has_number = false;
    for (size_t i = 0; info->is_float && i < array.count; i++) {
        if (scope.is_skipped && scope.is_skipped[i])
            continue;
        bool is_new = !scope.before || !is_same_at(scope.before, array.data, i, info->size_bytes);
        double value = array_value(array, i);
        bool is_nan = isnan(value) || (scope.has_overflowed && isinf(value));
        if (is_new && !is_nan)
            return false;
        has_nan |= is_nan;
        has_new_nan |= is_new;
        has_number |= !is_nan;
    }
    return has_new_nan || (has_nan && !has_number);
}

void comparison_free(comparison *result)
{
    free(result->differences.items);
    *result = (comparison){0};
}

/* A chaotic result moves by a random amount, which is now and then far below its error. So nearly
 * all differences must move by a like amount, and the rest by a fair part of it. */
static const double like_factor = 16;
static const double straggler_factor = 1024;
static const double straggler_share = 0.05;

static bool moved_within(const difference *asked, double factor)
{
    return asked->error <= factor * asked->movement;
}

bool comparison_has_plain_error(const comparison *result)
{
    FOR_EACH (const difference, each, result->differences)
        if (!each->may_cancel && !moved_within(each, straggler_factor))
            return true;
    return result->differing_count > 0 && !result->may_be_rounding;
}

bool comparison_is_rounding(const comparison *result)
{
    size_t stragglers = 0;
    for (size_t i = 0; i < result->differences.count; i++) {
        if (!moved_within(&result->differences.items[i], straggler_factor))
            return false;
        stragglers += !moved_within(&result->differences.items[i], like_factor);
    }
    return result->may_be_rounding &&
           (double)stragglers <= straggler_share * (double)result->differences.count;
}

size_t comparison_first_unexplained(const comparison *result)
{
    const double factors[] = {straggler_factor, like_factor};
    for (size_t pass = 0; result->may_be_rounding && pass < COUNT_OF(factors); pass++)
        for (size_t i = 0; i < result->differences.count; i++)
            if (!moved_within(&result->differences.items[i], factors[pass]))
                return result->differences.items[i].index;
    return result->first_index;
}

/* The middle of a histogram whose bins are an eighth of a power of two wide, rounded up. */
static double histogram_median(const size_t *counts, size_t total)
{
    size_t bin = 0;
    for (size_t seen = counts[0]; 2 * seen < total; seen += counts[bin])
        bin++;
    return bin == 0 ? 0 : exp2((double)bin / BINS_AN_OCTAVE + LOWEST_OCTAVE);
}

deviation measure_deviation(array_view got, array_view expected, array_view before)
{
    size_t size = element_info(got.type)->size_bytes;
    size_t counts[ERROR_BINS] = {0};
    size_t total = 0;
    size_t identical = 0;
    deviation apart = {0};
    for (size_t i = 0; i < got.count; i++) {
        bool is_identical = is_same_at(got.data, expected.data, i, size);
        if (is_identical && is_same_at(expected.data, before.data, i, size))
            continue;
        total++;
        identical += is_identical;
        double wanted = (double)element_get(expected.type, expected.data, i);
        double error =
            is_identical ? 0 : value_distance((double)element_get(got.type, got.data, i), wanted);
        apart.lone_nan_count += isnan(error) != 0;
        apart.infinite_count += isinf(error) != 0;
        if (isfinite(error))
            apart.largest_error = fmax(apart.largest_error, error);
        double bin =
            error == 0 ? 0 : ceil((log2(error / fabs(wanted)) - LOWEST_OCTAVE) * BINS_AN_OCTAVE);
        counts[(size_t)fmax(fmin(bin, ERROR_BINS - 1), 0)]++;
    }
    apart.identical_share = total ? (double)identical / (double)total : 1;
    apart.median_relative_error = histogram_median(counts, total);
    return apart;
}

ww_type folded_type(ww_type type, fold how)
{
    if (how == FOLD_NONE || element_info(type)->is_float)
        return type;
    return element_info(type)->lowest < 0 ? WW_TYPE_INT64 : WW_TYPE_UINT64;
}

array_view fold_array(array_view array, fold how, any_element *storage)
{
    if (how == FOLD_NONE)
        return array;
    const element_type *info = element_info(array.type);
    number total = 0;
    uint64_t wrapped_total = 0;
    for (size_t i = 0; i < array.count; i++) {
        number value = element_get(array.type, array.data, i);
        if (how == FOLD_SUM && !info->is_float)
            wrapped_total += integer_bits(value);
        else if (how == FOLD_SUM)
            total += value;
        else if (i == 0 || isnan(value) || (how == FOLD_MIN ? value < total : value > total))
            total = value;
    }
    ww_type type = folded_type(array.type, how);
    if (how == FOLD_SUM && !info->is_float)
        elements_set_bits(type, storage, 0, 1, &wrapped_total);
    else
        element_set(type, storage, 0, total);
    return (array_view){type, 1, storage};
}
