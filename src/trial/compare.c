/* Comparing an output with what it should be. */
#include "trial/compare.h"

#include <math.h>
#include <string.h>

enum { BATCH = 1024, BINS_AN_OCTAVE = 8, LOWEST_OCTAVE = -64, ERROR_BINS = 128 * BINS_AN_OCTAVE };

/* A chaotic result moves by a random amount, which is now and then far below its error. So nearly
 * all suspects must move by a like amount, and the rest by a fair part of it. */
static const double like_factor = 16;
static const double straggler_factor = 1024;
static const double straggler_share = 0.05;

static const double swamped_share = 0.01;

static bool is_same(const void *first, const void *second, size_t index, size_t size)
{
    const char *left = (const char *)first + index * size;
    const char *right = (const char *)second + index * size;
    /* The usual size is spelled out so that the compiler inlines the comparison. */
    return (size == 4 ? memcmp(left, right, 4) : memcmp(left, right, size)) == 0;
}

size_t count_changed_elements(array_view before, array_view after)
{
    size_t size = element_info(before.type)->size_bytes;
    size_t changed = 0;
    for (size_t i = 0; i < before.count; i++)
        changed += !is_same(before.data, after.data, i, size);
    return changed;
}

void mark_unchanged_elements(array_view before, array_view after, bool *marks)
{
    size_t size = element_info(before.type)->size_bytes;
    for (size_t i = 0; i < before.count; i++)
        marks[i] |= is_same(before.data, after.data, i, size);
}

static bool is_own(array_view expected, comparison_scope scope, size_t index, size_t size)
{
    return !(scope.is_skipped && scope.is_skipped[index]) &&
           !(scope.before && is_same(scope.before, expected.data, index, size));
}

/* Scaled by the largest value, whose square could overflow. */
static double root_mean_square(array_view array, comparison_scope scope)
{
    size_t size = element_info(array.type)->size_bytes;
    double scale = 0;
    double sum = 0;
    size_t count = 0;
    for (size_t first = 0; first < array.count; first += BATCH) {
        double values[BATCH];
        size_t batch = smaller(BATCH, array.count - first);
        elements_get_floats(array.type, array.data, first, batch, values);
        for (size_t i = 0; i < batch; i++) {
            double magnitude = fabs(values[i]);
            if (!isfinite(magnitude) || !is_own(array, scope, first + i, size))
                continue;
            count++;
            if (magnitude > scale) {
                sum = sum * (scale / magnitude) * (scale / magnitude) + 1;
                scale = magnitude;
            } else if (magnitude > 0) {
                sum += (magnitude / scale) * (magnitude / scale);
            }
        }
    }
    return count ? scale * sqrt(sum / (double)count) : 0;
}

/* 0 for equal infinities and for two NaNs; NaN for one NaN. */
static double distance(double first, double second)
{
    return first == second || (isnan(first) && isnan(second)) ? 0 : fabs(first - second);
}

static double float_at(array_view array, size_t index)
{
    double value;
    elements_get_floats(array.type, array.data, index, 1, &value);
    return value;
}

static ww_status judge(array_view got, array_view expected, size_t index, comparison *result)
{
    double error;
    double allowed = 0;
    if (element_info(got.type)->is_float) {
        double wanted = float_at(expected, index);
        error = distance(float_at(got, index), wanted);
        if (isfinite(wanted))
            allowed = result->used.atol + result->used.rtol * fabs(wanted);
        result->swamped_count += error <= allowed && wanted != 0 &&
                                 error > (swamped_share + result->used.rtol) * fabs(wanted);
    } else {
        error = (double)fabsl(element_get(got.type, got.data, index) -
                              element_get(expected.type, expected.data, index));
    }
    if (error > result->largest_error)
        result->largest_error = error;
    if (error <= allowed)
        return WW_OK;
    if (result->differing_count++ == 0)
        result->first_index = index;
    if (isnan(error))
        result->may_be_rounding = false;
    return result->may_be_rounding ? LIST_PUSH(&result->suspects, ((suspect){index, error, 0}))
                                   : WW_OK;
}

ww_status compare_arrays(array_view got, array_view expected, comparison_scope scope,
                         tolerance wanted, comparison *result)
{
    const element_type *info = element_info(got.type);
    size_t size = info->size_bytes;
    *result = (comparison){.may_be_rounding = info->is_float};
    if (!scope.is_skipped &&
        (got.count == 0 || memcmp(got.data, expected.data, got.count * size) == 0)) {
        result->compared_count = result->identical_count = got.count;
        return WW_OK;
    }
    if (info->is_float) {
        result->root_mean_square = root_mean_square(expected, scope);
        result->used.rtol = isnan(wanted.rtol) ? info->default_rtol : wanted.rtol;
        result->used.atol =
            isnan(wanted.atol) ? result->used.rtol * result->root_mean_square : wanted.atol;
    }
    for (size_t i = 0; i < got.count; i++) {
        if (scope.is_skipped && scope.is_skipped[i])
            continue;
        result->compared_count++;
        result->own_count += is_own(expected, scope, i, size);
        if (is_same(got.data, expected.data, i, size))
            result->identical_count++;
        else
            WW_TRY(judge(got, expected, i, result));
    }
    if (!isnan(wanted.atol))
        result->swamped_count = 0;
    return WW_OK;
}

void comparison_free(comparison *result)
{
    free(result->suspects.items);
    *result = (comparison){0};
}

double comparison_add_movement(comparison *result, array_view base, array_view moved, double weight)
{
    double largest = 0;
    for (size_t i = 0; i < result->suspects.count; i++) {
        suspect *each = &result->suspects.items[i];
        double movement =
            weight * distance(float_at(base, each->index), float_at(moved, each->index));
        each->movement = fmax(each->movement, movement);
        largest = fmax(largest, movement);
    }
    return largest;
}

static bool moved_within(const suspect *asked, double factor)
{
    return asked->error <= factor * asked->movement;
}

bool comparison_is_rounding(const comparison *result)
{
    size_t stragglers = 0;
    for (size_t i = 0; i < result->suspects.count; i++) {
        if (!moved_within(&result->suspects.items[i], straggler_factor))
            return false;
        stragglers += !moved_within(&result->suspects.items[i], like_factor);
    }
    return result->may_be_rounding &&
           (double)stragglers <= straggler_share * (double)result->suspects.count;
}

size_t comparison_first_unexplained(const comparison *result)
{
    const double factors[] = {straggler_factor, like_factor};
    for (size_t pass = 0; result->may_be_rounding && pass < COUNT_OF(factors); pass++)
        for (size_t i = 0; i < result->suspects.count; i++)
            if (!moved_within(&result->suspects.items[i], factors[pass]))
                return result->suspects.items[i].index;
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
        bool is_identical = is_same(got.data, expected.data, i, size);
        if (is_identical && is_same(expected.data, before.data, i, size))
            continue;
        total++;
        identical += is_identical;
        double wanted = (double)element_get(expected.type, expected.data, i);
        double error =
            is_identical ? 0 : distance((double)element_get(got.type, got.data, i), wanted);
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
