/* What whole reductions share with those along an axis, and with sorting. */
#pragma once

#include "vector/programs.h"

extern const vector_algorithm reduce_axis_algorithm, sort_algorithm;

/* Checks `reduction` against the call's options, and sets it. `if_empty` is NULL where there are
 * values to reduce, and otherwise says what is empty. */
ww_status reduction_choose(vector_call *call, ww_reduction reduction, const char *if_empty);

ww_status refuse_assignments(const vector_call *call, const vector_launch *launch);
