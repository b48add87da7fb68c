/* Comparing an output with what it should be. Pure: data in, data out. */
#pragma once

#include "base/list.h"
#include "trial/changes.h"

#include <math.h>

/* 0 for equal infinities and for two NaNs; NaN for one NaN. */
static inline double value_distance(double first, double second)
{
    return first == second || (isnan(first) && isnan(second)) ? 0 : fabs(first - second);
}

static inline double array_value(array_view array, size_t index)
{
    if (!element_info(array.type)->is_float)
        return (double)element_get(array.type, array.data, index);
    double value;
    elements_get_floats(array.type, array.data, index, 1, &value);
    return value;
}

/* NaN means default: rtol by type, and atol as rtol times the size of the small expected values. */
typedef struct tolerance {
    double rtol;
    double atol;
} tolerance;

/* An element beyond the tolerance. */
typedef struct difference {
    size_t index;
    double error;
    double allowed;
    double movement; /* the most that it has moved under a change of rounding */
    /* Its error would be no surprise if it were the difference of terms as large as the array's
     * other values, masks and sentinels aside. That excuses nothing: only its own movement can show
     * that it is one. */
    bool may_cancel;
} difference;

/* Zeroed is empty. */
typedef struct comparison {
    size_t compared_count;
    size_t identical_count;
    size_t differing_count; /* beyond the tolerance */
    size_t first_index;     /* of those */
    double largest_error;
    double inexact_size; /* the root mean square of the expected values that were not met exactly */
    tolerance used;
    bool may_be_rounding; /* floats with no NaN on one side only; if lenient, integers too */
    LIST(difference) differences; /* all that differ, while it may be rounding */
} comparison;

/* Zeroed is every element alike. */
typedef struct comparison_scope {
    const bool *is_skipped; /* marks elements to leave out */
    /* The array's first contents. Elements that keep them on both sides are compared, but have no
     * say in the tolerance. */
    const void *before;
    /* The inputs may be beyond the range that the kernel and the tolerance were meant for. Only
     * plain errors count: none under 1e-4, no infinity, and none where a NaN is expected. */
    bool is_lenient;
    bool has_overflowed; /* so an infinity says no more than a NaN, to is_all_nan() */
} comparison_scope;

/* Integers must be equal, and floats within atol + rtol * |expected|. Equal infinities match, and
 * so do two NaNs. The caller frees *result. */
ww_status compare_arrays(array_view got, array_view expected, comparison_scope scope,
                         tolerance wanted, comparison *result);
void comparison_free(comparison *result);

/* Whether a float array holds nothing but NaN, or was changed to nothing else. */
bool is_all_nan(array_view array, comparison_scope scope);

/* Whether the differences have been seen to move by amounts like their errors. */
bool comparison_is_rounding(const comparison *result);

/* Whether some difference is wrong even if terms cancel. */
bool comparison_has_plain_error(const comparison *result);

/* The first difference that no movement accounts for, or else the first that differs. */
size_t comparison_first_unexplained(const comparison *result);

/* How far an output is from another, over the elements that either changed. */
typedef struct deviation {
    double identical_share;
    double median_relative_error;
    double largest_error;  /* absolute, where both are finite */
    size_t infinite_count; /* on one side only */
    size_t lone_nan_count;
} deviation;

deviation measure_deviation(array_view got, array_view expected, array_view before);

typedef enum fold { FOLD_NONE, FOLD_SUM, FOLD_MIN, FOLD_MAX } fold;

/* Integers fold into 64 bits. */
ww_type folded_type(ww_type type, fold how);

/* One element, held in *storage; or the array itself for FOLD_NONE. */
array_view fold_array(array_view array, fold how, any_element *storage);
