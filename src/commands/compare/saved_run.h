/* A result of `run --json`, as `compare` reads it. */
#pragma once

#include "base/findings.h"
#include "measure/statistics.h"

enum { CONDITION_COUNT = 4 };

/* Zeroed is empty. */
typedef struct saved_run {
    summary time_ns;
    bool has_mismatch;
    finding_list findings;
    const char *conditions[CONDITION_COUNT]; /* what its time depends on, besides the kernel */
    json_t *time, *check;                    /* only to be shown again */
    json_t *document;                        /* which holds them all */
} saved_run;

/* The caller frees *read, also on failure. */
ww_status saved_run_read(const char *path, saved_run *read);
void saved_run_free(saved_run *freed);

/* Adds a note for each condition in which the two differ. */
void saved_runs_note_differences(const saved_run *first, const saved_run *second,
                                 finding_list *findings);
