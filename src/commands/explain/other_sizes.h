/* A job at lower sizes than were given, on the same arrays. Pure: data in, data out. */
#pragma once

#include "rewrite/rewrite.h"

typedef enum size_set {
    SIZES_ONE,
    SIZES_PRIME,
    SIZES_ODD,        /* as large as a CPU runs in a moment */
    SIZES_JUST_UNDER, /* those given */
    SIZES_GIVEN,
    SIZES_COUNTABLE /* powers of two, at which whole blocks can be counted */
} size_set;

/* Makes *work the subject's job with those sizes, and with the old launch as it would be for them.
 * A grid that no formula gives stays, unless `is_for_cpu`; then it shrinks, but if `must_cover`
 * only in step with the sizes. Returns whether any size was lowered. */
bool other_sizes_make(const rewrite_subject *subject, size_set which, bool is_for_cpu,
                      bool must_cover, job *work);

/* Appends them, as in `rows=67 cols=37`. */
void other_sizes_describe(const rewrite_subject *subject, const job *work, text *words);
