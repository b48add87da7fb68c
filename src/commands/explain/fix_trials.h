/* Building, verifying and timing the combinations of fixes that the search asks for. */
#pragma once

#include "commands/explain/baseline.h"
#include "commands/explain/chain_check.h"
#include "commands/explain/declined.h"
#include "commands/explain/fix_search.h"

typedef struct tried_code {
    cache_key key; /* of what the GPU was given */
    measured_combination outcome;
} tried_code;

typedef struct checked_shape {
    combination launched; /* a shape, and any rewrites */
    bool has_bug;
} checked_shape;

/* Zero it, then fill in the first group of fields, which are lent. */
typedef struct fix_trials {
    command_context *context;
    baseline *base;
    const fix_catalogue *catalogue;
    chain_check *check;
    sampling_plan plan;

    rewrite_fates fates;
    fix_search search;
    int64_t tune_until_ns;
    LIST(checked_shape) checked_shapes;
    LIST(tried_code) tried;
} fix_trials;

/* Times a baseline that has run as its fixes will be timed. This needs no catalogue. */
ww_status fix_trials_begin(fix_trials *trials, double *given_ns);
/* Then searches the combinations of the catalogue's fixes. */
ww_status fix_trials_search(fix_trials *trials);
void fix_trials_free(fix_trials *trials);

/* Builds in parallel. The caller frees each of `built`. */
void fix_trials_build(const fix_trials *trials, const measured_combination *batch, size_t count,
                      variant *built);
