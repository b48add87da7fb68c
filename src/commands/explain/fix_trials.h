/* Building, verifying and timing the combinations of fixes that the search asks for. */
#pragma once

#include "commands/explain/baseline.h"

typedef struct tried_code {
    cache_key key; /* of what the GPU was given */
    measured_combination outcome;
} tried_code;

/* Zero it, then fill in the first three fields. */
typedef struct fix_trials {
    command_context *context;
    baseline *base;
    sampling_plan plan;

    fix_catalogue catalogue;
    fix_search search;
    bool is_shape_checked[MOST_FORMS];
    bool has_shape_bug[MOST_FORMS];
    LIST(tried_code) tried;
} fix_trials;

/* Finds the fixes that suit a baseline that has run, and searches their combinations. */
ww_status fix_trials_search(fix_trials *trials);
void fix_trials_free(fix_trials *trials);

/* Builds in parallel. The caller frees each of `built`. */
void fix_trials_build(const fix_trials *trials, const measured_combination *batch, size_t count,
                      variant *built);
