/* Searching the combinations of fixes. Pure: a callback does the measuring. */
#pragma once

#include "advice/fixes.h"

typedef enum fidelity {
    FIDELITY_NONE, /* it failed, or its output is too far off */
    FIDELITY_CLOSE,
    FIDELITY_IDENTICAL
} fidelity;

typedef struct measured_combination {
    combination which;
    fidelity output;
    double time_ns;
} measured_combination;

/* Zero it, then fill in the first three fields. */
typedef struct fix_search {
    unsigned form_counts[FIX_COUNT];
    /* Fills in `output` and `time_ns` of each. */
    ww_status (*measure)(void *context, measured_combination *batch, size_t count);
    void *context;

    LIST(measured_combination) known;
    combination identical; /* the fastest with the same bytes */
    combination fastest;
} fix_search;

/* A gain below this is taken for noise. */
bool is_real_gain(double before_ns, double after_ns);

/* Leaves no fix in either winner that it could do without. */
ww_status fix_search_run(fix_search *search);
void fix_search_free(fix_search *search);

/* NULL if it was never measured. */
const measured_combination *fix_search_find(const fix_search *search, combination which);

/* Whether it was measured and may be offered with at least that fidelity. */
bool fix_search_qualifies(const fix_search *search, combination which, fidelity wanted);

combination combination_with(combination base, fix changed, unsigned form);
/* Without the fixes that change rounding. */
combination combination_structure(combination whole);
bool combination_equal(combination first, combination second);
