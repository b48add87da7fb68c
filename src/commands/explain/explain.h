/* Shared by the files of `explain`. */
#ifndef COMMANDS_EXPLAIN_EXPLAIN_H
#define COMMANDS_EXPLAIN_EXPLAIN_H

#include "advice/fixes.h"
#include "check/quick_check.h"
#include "commands/costs.h"
#include "load/variant.h"
#include "verify/expectations.h"
#include "verify/rerun.h"
#include "verify/variation.h"

typedef struct tried_code {
    cache_key key; /* of what the GPU was given */
    measured_combination outcome;
} tried_code;

typedef struct explanation {
    command_context *context;
    loaded_job given;
    quick_check quick;
    sampling_plan plan;
    launch_costs costs;
    expectations rules;
    variant baseline;
    variant reseeded; /* the same on a second seed; unbuilt where no input is random */
    variation varied; /* for a capture, in place of that */
    rerun widened;    /* on wide values; empty where no float array is guessed, or it fails */
    rerun poisoned;   /* with poison in the outputs that it does not read; empty for none */
    bool is_empty;    /* its outputs prove nothing, so no fix can be shown to keep them */
    bool is_left_out[MOST_BUFFERS];
    fix_catalogue catalogue;
    bool is_shape_checked[MOST_FORMS];
    bool has_shape_bug[MOST_FORMS];
    fix_search search;
    LIST(tried_code) tried;
} explanation;

/* From explain_trials.c. */

/* Runs the job as given, and finds out which of its outputs can be compared. */
ww_status explanation_run_baseline(explanation *state);

/* The callback of the search. */
ww_status explanation_measure(void *shared, measured_combination *batch, size_t count);

/* Builds in parallel. The caller frees each of `built`. */
void explanation_build(explanation *state, const measured_combination *batch, size_t count,
                       variant *built);

/* How far an output is from the baseline's. */
deviation explanation_deviation(const explanation *state, const variant *tried, size_t buffer);

/* From explain_result.c: times the winners again side by side, and adds them to the result. */
ww_status explanation_conclude(explanation *state);

#endif
