/* Comparing an output with what it should be. Pure: data in, data out. */
#ifndef TRIAL_COMPARE_H
#define TRIAL_COMPARE_H

#include "base/element.h"
#include "base/list.h"

/* NaN means default: rtol by type, and atol as rtol times the expected values' root mean square. */
typedef struct tolerance {
    double rtol;
    double atol;
} tolerance;

/* An element beyond the tolerance. */
typedef struct suspect {
    size_t index;
    double error;
    double movement; /* the most that it has moved under a change of rounding */
} suspect;

/* Zeroed is empty. */
typedef struct comparison {
    size_t compared_count;
    size_t own_count; /* of those, the ones that set the default atol */
    size_t identical_count;
    size_t differing_count; /* beyond the tolerance */
    size_t first_index;     /* of those */
    size_t swamped_count;   /* over 1% off, yet within the default atol */
    double largest_error;
    double root_mean_square;
    tolerance used;
    bool may_be_rounding;   /* floats, with no NaN on one side only */
    LIST(suspect) suspects; /* all that differ, while it may be rounding */
} comparison;

/* Zeroed is every element alike. */
typedef struct comparison_scope {
    const bool *is_skipped; /* marks elements to leave out */
    /* For an array that may run on into others' memory: its first contents. The elements that are
     * expected to keep them are compared, but do not set the default atol. */
    const void *before;
} comparison_scope;

/* Integers must be equal, and floats within atol + rtol * |expected|. Equal infinities match, and
 * so do two NaNs. The caller frees *result. */
ww_status compare_arrays(array_view got, array_view expected, comparison_scope scope,
                         tolerance wanted, comparison *result);
void comparison_free(comparison *result);

/* Notes how far each suspect moved between two runs, times `weight`. Returns the largest of these
 * movements. */
double comparison_add_movement(comparison *result, array_view base, array_view moved,
                               double weight);

/* Whether the suspects have been seen to move by amounts like their errors. */
bool comparison_is_rounding(const comparison *result);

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
