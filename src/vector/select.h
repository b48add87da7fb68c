/* What scans take from selections. */
#pragma once

#include "vector/programs.h"

extern const vector_algorithm select_algorithm, scan_algorithm;

/* How many packs of `lanes` elements a GPU's thread loads at once: a power of two up to `most`. It
 * is 1 for heavy code, which would gain nothing from more copies and take long to compile. */
size_t count_packs_in_flight(const vector_call *call, const code_traits *traits, size_t lanes,
                             size_t most);

/* The first of each run of the call's selector's values, or of its code's if it has no selector. */
ww_status select_first_of_runs(const vector_call *call, ww_array **result);
