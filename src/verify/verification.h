/* The state that the steps of a verification share. */
#pragma once

#include "verify/expectations.h"
#include "verify/poison.h"

/* What the outputs should equal, where no expected values say. */
typedef enum oracle_kind { ORACLE_NONE, ORACLE_CPU, ORACLE_REFERENCE, ORACLE_BASELINE } oracle_kind;

/* The probes, by number: first those that nudge, of which probe 0 changes nothing. */
enum {
    FIRST_SHIFT_PROBE = 7,
    CONSTANTS_PROBE = FIRST_SHIFT_PROBE + 8,
    DOUBLE_PROBE,
    FIRST_DIRECTED_PROBE,
    PROBE_COUNT = FIRST_DIRECTED_PROBE + 3
};

/* What an output's first contents did for the tested kernel. */
typedef enum staleness {
    STALE_NOT,
    STALE_REWRITTEN, /* it held the answer, which the kernel writes from poison too */
    STALE_UNTOUCHED, /* nothing is written, as with a flag that nothing raised */
    STALE_UNPROVEN,  /* part is left unwritten, which may be meant */
    STALE_MISSING    /* part is left unwritten that should be written */
} staleness;

typedef struct output_outcome {
    bool is_compared;
    bool is_misshapen; /* of another type or length than expected */
    bool is_unsteady;  /* two runs of one build differ by more than rounding can explain */
    bool is_all_nan;
    bool is_untyped;           /* bytes that differ may be floats that agree */
    bool is_reference_inexact; /* it is nearer to the reference in double precision */
    staleness stale;
    size_t unwritten_count;
    size_t first_unwritten;
    comparison compared;
} output_outcome;

enum { WIDE_RANGE_COUNT = 2 };

typedef struct verification {
    command_context *context;
    const loaded_job *kernel;
    const job *work; /* the kernel's, or that on wide values */
    expectations rules;
    oracle_kind kind;
    job_build *oracle; /* borrowed if it is the baseline, or runs on wide values */
    bool has_run_oracle;
    /* For verifying many: only the oracle is probed, and its probes are kept. */
    bool probes_oracle_only;
    rerun probes[PROBE_COUNT];             /* those of the oracle that serve every tested build */
    poison_outcome poisoned[MOST_BUFFERS]; /* likewise */
    kept_status oracle_build;
    text reason;  /* why the oracle failed, or why there is none */
    text guesses; /* how a reference's parameters were matched, a line each */
    bool has_probed_clock;
    bool *clock_masks[MOST_BUFFERS]; /* the elements that depend on clock(); NULL if none do */

    /* The same verification on wide values, for each range; NULL until it is needed. */
    struct verification *widened[WIDE_RANGE_COUNT];
    bool is_widened; /* this is one of those */
    rerun wide_oracle;
    job wide_work;

    const loaded_job *tested_kernel;
    job_build *tested;
    size_t partners[MOST_BUFFERS]; /* the tested job's buffer for each of the kernel's */
    output_outcome outcomes[MOST_BUFFERS];
} verification;

/* An output as it is compared, folded into *storage if its rule says so. `ran` is a trial of the
 * tested job, or else of the oracle's. */
array_view verification_view(const verification *state, const trial *ran, bool is_tested,
                             size_t buffer, any_element *storage);

array_view verification_expected(const verification *state, size_t buffer, any_element *storage);
bool verification_was_written(const verification *state, size_t buffer);
bool verification_oracle_covers(const verification *state, size_t buffer);
