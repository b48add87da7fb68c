/* Comparing an output with what it should be. Pure: data in, data out. */
#ifndef VERIFY_COMPARISON_H
#define VERIFY_COMPARISON_H

#include "base/element.h"
#include "base/list.h"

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
typedef struct suspect {
    size_t index;
    double error;
    double allowed;
    double movement; /* the most that it has moved under a change of rounding */
    /* Its error would be no surprise if it were the difference of terms as large as the array's
     * other values, masks and sentinels aside. That excuses nothing: only its own movement can show
     * that it is one. */
    bool may_cancel;
} suspect;

/* Zeroed is empty. */
typedef struct comparison {
    size_t compared_count;
    size_t identical_count;
    size_t differing_count; /* beyond the tolerance */
    size_t first_index;     /* of those */
    double largest_error;
    double inexact_size; /* the root mean square of the expected values that were not met exactly */
    tolerance used;
    bool may_be_rounding;   /* floats with no NaN on one side only; if lenient, integers too */
    LIST(suspect) suspects; /* all that differ, while it may be rounding */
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

/* Whether two elements have the same bytes. */
bool elements_are_same(ww_type type, const void *first, size_t one, const void *second,
                       size_t other);

/* From suspects.c. */

bool comparison_may_cancel(const comparison *result);

/* Widens the tolerance of each suspect that may cancel by `weight` times what it moved between two
 * runs, and drops those that then pass. Returns the largest error that was dropped; 0 for none. */
double comparison_excuse_cancelling(comparison *result, array_view base, array_view moved,
                                    double weight);

/* Drops the suspects that moved by about their error between two runs on nearly the same inputs,
 * and so lie at a step. Returns whether there were any. */
bool comparison_excuse_steps(comparison *result, array_view base, array_view moved);

/* Widens the tolerance of each suspect that may cancel to `error`, and drops those that then pass.
 */
void comparison_excuse_up_to(comparison *result, double error);

/* Notes how far each suspect moved between two runs, times `weight`. Returns the largest of these
 * movements. */
double comparison_add_movement(comparison *result, array_view base, array_view moved,
                               double weight);

/* Takes from each suspect's error the part that is the expected value's own. `precise` is the
 * same computation in a wider type. */
void comparison_correct_expected(comparison *result, array_view got, array_view precise);

/* Whether the suspects have been seen to move by amounts like their errors. */
bool comparison_is_rounding(const comparison *result);

/* Whether some suspect is wrong even if terms cancel. */
bool comparison_has_plain_error(const comparison *result);

/* The first suspect that no movement accounts for, or else the first that differs. */
size_t comparison_first_unexplained(const comparison *result);

size_t count_changed_elements(array_view before, array_view after);

/* Sets the marks of the elements that are the same in both, and leaves the others. */
void mark_unchanged_elements(array_view before, array_view after, bool *marks);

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

#endif
