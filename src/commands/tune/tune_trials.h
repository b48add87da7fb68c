/* Trying configurations: each is built, verified and timed, or its failure is recorded. */
#pragma once

#include "commands/tune/tune_search.h"
#include "commands/tune/tune_store.h"
#include "verify/variation.h"
#include "verify/verify.h"

typedef struct tuning {
    command_context *context;
    loaded_job given;
    space choices;
    variant baseline; /* the job as given, or else the first configuration that runs */
    verification *verifier;
    rerun varied; /* of a capture */
    sampling_plan plan;
    tune_store store;
    tune_search search;
    tune_records records;
} tuning;

/* Builds in parallel. The caller frees each of `built`. */
void tuning_build(const tuning *state, const size_t *configurations, size_t count, variant *built);

json_t *tuning_describe_config(const tuning *state, size_t configuration);

/* Takes up the trials that the store has. */
ww_status tuning_resume(tuning *state);

/* Tries the others for as long as the budget lasts. A configuration's own failure is no error. */
ww_status tuning_search(tuning *state, double budget_s);
