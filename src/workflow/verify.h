/* Checking a kernel's outputs against the CPU, a host reference or expected data. */
#ifndef WORKFLOW_VERIFY_H
#define WORKFLOW_VERIFY_H

#include "workflow/check_rules.h"
#include "workflow/side.h"

typedef enum oracle_kind { ORACLE_NONE, ORACLE_CPU, ORACLE_REFERENCE } oracle_kind;

typedef struct output_outcome {
    bool is_compared;
    bool is_unsteady; /* two runs of one side differ by more than rounding can explain */
    comparison compared;
} output_outcome;

typedef struct verification {
    workbench *bench;
    const subject *checked;
    check_rules rules;
    oracle_kind kind;
    side *oracle;
    ww_status oracle_status;
    text reason;  /* why the oracle failed, or why there is none */
    text guesses; /* how a reference's parameters were matched, a line each */
    bool has_probed_clock;
    bool *clock_masks[MOST_BUFFERS]; /* the elements that depend on clock(); NULL if none do */
    side *tested;
    output_outcome outcomes[MOST_BUFFERS];
} verification;

/* Reads the user's rules. The caller frees *created. */
ww_status verification_create(workbench *bench, const subject *checked, verification **created);
void verification_free(verification *freed);

/* Compiles the oracle. It touches no worker, so it may run beside the first launch. */
void verification_prepare(verification *check);

/* Runs the oracle, compares, and adds `check` to the result. */
ww_status verification_judge(verification *check, side *tested);

/* A `check` that says why there was none. */
json_t *describe_unchecked(const char *reason);

/* From oracle.c. A CPU that cannot run the kernel leaves the kind ORACLE_NONE and a reason. */
ww_status oracle_run(verification *check);

/* From evidence.c. The first fills in `clock_masks`, and the second the suspects' movements. */
void evidence_probe_clock(verification *check);
void evidence_probe_rounding(verification *check);

#endif
