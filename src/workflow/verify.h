/* Checking a kernel's outputs against the CPU, a host reference or expected data. */
#ifndef WORKFLOW_VERIFY_H
#define WORKFLOW_VERIFY_H

#include "workflow/check_rules.h"
#include "workflow/side.h"

typedef enum oracle_kind { ORACLE_NONE, ORACLE_CPU, ORACLE_REFERENCE, ORACLE_BASELINE } oracle_kind;

enum { PROBE_COUNT = 7 };

/* A side run again with one thing changed. Zeroed is not yet run. */
typedef struct probe_run {
    bool was_tried;
    side *moved; /* NULL if it failed */
    shared_memory inputs;
} probe_run;

typedef struct output_outcome {
    bool is_compared;
    bool is_misshapen; /* of another type or length than expected */
    bool is_unsteady;  /* two runs of one side differ by more than rounding can explain */
    comparison compared;
} output_outcome;

typedef struct verification {
    workbench *bench;
    const subject *checked;
    check_rules rules;
    oracle_kind kind;
    side *oracle; /* borrowed if it is the baseline */
    bool has_run_oracle;
    /* For checking many: only the oracle is probed, and its probes are kept. */
    bool probes_oracle_only;
    probe_run oracle_probes[PROBE_COUNT];
    ww_status oracle_status;
    text reason;  /* why the oracle failed, or why there is none */
    text guesses; /* how a reference's parameters were matched, a line each */
    bool has_probed_clock;
    bool *clock_masks[MOST_BUFFERS]; /* the elements that depend on clock(); NULL if none do */
    side *tested;
    size_t partners[MOST_BUFFERS]; /* the tested job's buffer for each of the checked subject's */
    output_outcome outcomes[MOST_BUFFERS];
} verification;

/* Reads the user's rules. With a `baseline`, which has run, that takes the place of the CPU. The
 * caller frees *created. */
ww_status verification_create(workbench *bench, const subject *checked, side *baseline,
                              verification **created);
void verification_free(verification *freed);

/* Compiles the oracle. It touches no worker, so it may run beside the first launch. */
void verification_prepare(verification *check);

/* Runs the oracle if it has not run, and compares. `partners` pairs the buffers, with SIZE_MAX for
 * none; NULL pairs them by name. The caller frees *described. */
ww_status verification_judge(verification *check, side *tested, const size_t *partners,
                             json_t **described);

/* An output as it is compared, folded into *storage if its rule says so. `ran` is a trial of the
 * tested job, or else of the oracle's. */
array_view verification_view(const verification *check, const trial *ran, bool is_tested,
                             size_t buffer, any_element *storage);

array_view verification_expected(const verification *check, size_t buffer, any_element *storage);
bool verification_was_written(const verification *check, size_t buffer);

/* From verdict.c: the `check` of a result. */
json_t *verification_describe(const verification *check);

/* A `check` that says why there was none. */
json_t *describe_unchecked(const char *reason);

/* From oracle.c. A CPU that cannot run the kernel leaves the kind ORACLE_NONE and a reason. */
ww_status oracle_run(verification *check);

/* From evidence.c. The first fills in `clock_masks`, and the second the suspects' movements. */
void evidence_probe_clock(verification *check);
void evidence_probe_rounding(verification *check);
void probe_run_free(probe_run *freed);

#endif
