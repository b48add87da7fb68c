/* Searching the combinations of fixes. Pure: callbacks do the measuring and the verifying. */
#pragma once

#include "advice/fixes.h"
#include "commands/explain/fidelity.h"

typedef struct measured_combination {
    combination which;
    fidelity output; /* on the given inputs, and once it is vetted on all */
    double time_ns;
    int registers;
    bool is_vetted;
} measured_combination;

typedef struct verified_chain {
    combination chain;
    fidelity output;
} verified_chain;

/* Zero it, then fill in the first group of fields. Each function gets `context`, and all but the
 * first may be NULL. */
typedef struct fix_search {
    unsigned form_counts[FIX_COUNT];
    const combination *chains;
    size_t chain_count;
    /* Fills in `output`, `time_ns` and `registers` of each. */
    ww_status (*measure)(void *context, measured_combination *batch, size_t count);
    /* As fixes_suit(). */
    bool (*suits)(void *context, combination which, fix changed, int registers);
    /* The dearer tests of one that is about to win, and of its chain. */
    fidelity (*vet)(void *context, const measured_combination *measured);
    fidelity (*verify_chain)(void *context, combination chain);
    /* From then on the best so far is simplified and verified, and nothing is tuned. */
    bool (*is_late)(void *context);
    void *context;

    LIST(measured_combination) known; /* the job as given is the first */
    size_t verified_count;
    verified_chain verified[MOST_CHAINS];
    combination identical; /* the fastest with the same bytes */
    combination fastest;
    bool was_cut_short;
} fix_search;

/* A gain below this is taken for noise. */
bool is_real_gain(double before_ns, double after_ns);

/* Leaves no fix in either winner that it could do without. `known` may hold the job as given. */
ww_status fix_search_run(fix_search *search);
void fix_search_free(fix_search *search);

/* NULL if it was never measured. */
const measured_combination *fix_search_find(const fix_search *search, combination which);

/* Whether it was measured and may be offered with at least that fidelity. It is vetted first. */
bool fix_search_approves(fix_search *search, combination which, fidelity wanted);
