/* Accounting for the elements that differ, by how they move in other runs. */
#pragma once

#include "verify/comparison.h"

bool comparison_may_cancel(const comparison *result);

/* Widens the tolerance of each difference that may cancel by `weight` times what it moved between
 * two runs, and drops those that then pass. Returns the largest error dropped, or 0. */
double comparison_excuse_cancelling(comparison *result, array_view base, array_view moved,
                                    double weight);

/* Drops the differences that moved by about their error between two runs on nearly the same inputs,
 * and so lie at a step. Returns whether there were any. */
bool comparison_excuse_steps(comparison *result, array_view base, array_view moved);

/* Drops the differences that may cancel and are no larger than `error`. */
void comparison_excuse_up_to(comparison *result, double error);

/* Notes how far each difference moved between two runs, times `weight`. Returns the largest of
 * these movements. */
double comparison_add_movement(comparison *result, array_view base, array_view moved,
                               double weight);

/* Takes from each difference's error the part that is the expected value's own. `precise` is the
 * same computation in a wider type. */
void comparison_correct_expected(comparison *result, array_view got, array_view precise);
