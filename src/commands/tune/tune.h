/* Shared by the files of `tune`. */
#ifndef COMMANDS_TUNE_TUNE_H
#define COMMANDS_TUNE_TUNE_H

#include "commands/tune/sharding.h"
#include "commands/tune/tune_search.h"
#include "commands/tune/tune_store.h"
#include "load/variant.h"
#include "verify/variation.h"
#include "verify/verify.h"

typedef struct tuning {
    command_context *context;
    loaded_job given;
    space choices;
    shard own;
    variant baseline;         /* the job as given, or else the first configuration that runs */
    bool is_baseline_checked; /* for bugs, which waits until a finalist has one */
    bool has_baseline_bug;
    bool has_one_without_bug; /* looked for only then */
    verification *check;
    variation varied; /* of a capture */
    sampling_plan plan;
    tune_store store;
    tune_search search;
    json_t *trials;
    LIST(size_t) configurations; /* of each of the trials */
} tuning;

/* From tune_trials.c. */

/* Builds in parallel. The caller frees each of `built`. */
void tuning_build(const tuning *state, const size_t *configurations, size_t count, variant *built);

json_t *tuning_describe_config(const tuning *state, size_t configuration);

void tuning_set_time(json_t *described, const ww_timing *timing);

/* Adds a trial, whose reference it takes, to the result and the search. */
ww_status tuning_record(tuning *state, size_t configuration, json_t *described);

/* Builds, checks, times, stores and records. A configuration's own failure is no error. */
ww_status tuning_try(tuning *state, const size_t *configurations, size_t count);

/* From tune_finals.c. Checks the fastest few for bugs, and times them again, side by side. */
ww_status tuning_hold_finals(tuning *state);

#endif
