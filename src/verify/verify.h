/* Checking a kernel's outputs against the CPU, a host reference or expected data. */
#ifndef VERIFY_VERIFY_H
#define VERIFY_VERIFY_H

#include "verify/expectations.h"
#include "verify/outcome.h"
#include "verify/poison.h"
#include "verify/wide_values.h"

typedef enum oracle_kind { ORACLE_NONE, ORACLE_CPU, ORACLE_REFERENCE, ORACLE_BASELINE } oracle_kind;

enum { ROUNDING_PROBE_COUNT = 7, SHIFT_PROBE_COUNT = 8, DIRECTED_PROBE_COUNT = 3 };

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
    bool is_unsteady;  /* two runs of one side differ by more than rounding can explain */
    bool is_all_nan;
    bool is_reference_inexact; /* it is nearer to the reference in double precision */
    staleness stale;
    size_t unwritten_count;
    size_t first_unwritten;
    comparison compared;
} output_outcome;

/* Runs of the oracle that serve every tested side. */
typedef struct oracle_probes {
    rerun rounded[ROUNDING_PROBE_COUNT];
    rerun shifted[SHIFT_PROBE_COUNT];
    rerun directed[DIRECTED_PROBE_COUNT];
    rerun constants;
    rerun in_double;
    poison_outcome poisoned[MOST_BUFFERS];
} oracle_probes;

enum { WIDE_RANGE_COUNT = 2 };

typedef struct verification {
    command_context *context;
    const loaded_job *checked;
    const job *work; /* the checked loaded job's, or that on wide values */
    expectations rules;
    oracle_kind kind;
    job_build *oracle; /* borrowed if it is the baseline, or runs on wide values */
    bool has_run_oracle;
    /* For checking many: only the oracle is probed, and its probes are kept. */
    bool probes_oracle_only;
    oracle_probes probes;
    ww_status oracle_status;
    text reason;  /* why the oracle failed, or why there is none */
    text guesses; /* how a reference's parameters were matched, a line each */
    bool has_probed_clock;
    bool *clock_masks[MOST_BUFFERS]; /* the elements that depend on clock(); NULL if none do */

    /* The same check on wide values, for each range; NULL until it is needed. */
    struct verification *widened[WIDE_RANGE_COUNT];
    bool is_widened; /* this is one of those */
    rerun wide_oracle;
    job wide_work;

    const loaded_job *tested_kernel;
    job_build *tested;
    size_t
        partners[MOST_BUFFERS]; /* the tested job's buffer for each of the checked loaded job's */
    output_outcome outcomes[MOST_BUFFERS];
} verification;

/* Reads the user's rules. With a `baseline`, which has run, that takes the place of the CPU. The
 * caller frees *created. */
ww_status verification_create(command_context *context, const loaded_job *checked,
                              job_build *baseline, verification **created);
void verification_free(verification *freed);

/* Compiles the oracle. It leaves the device's worker alone, so it may run beside the first launch.
 */
void verification_prepare(verification *check);

/* Optional, after that and the first launch: starts the oracle if it can run beside other steps. */
void verification_start(verification *check);

/* Runs the oracle if it has not run, and compares `tested`, a side of `kernel` that has run.
 * `partners` pairs the buffers, with SIZE_MAX for none; NULL pairs them by name. The caller frees
 * *outcome, which starts empty. */
ww_status verification_judge(verification *check, const loaded_job *kernel, job_build *tested,
                             const size_t *partners, verification_outcome *outcome);
ww_status legacy_verification_judge(verification *check, const loaded_job *kernel,
                                    job_build *tested, const size_t *partners, json_t **described);

/* The part of that which compares the two sides' runs, and looks into what differs. */
ww_status verification_compare(verification *check);

/* An output as it is compared, folded into *storage if its rule says so. `ran` is a trial of the
 * tested job, or else of the oracle's. */
array_view verification_view(const verification *check, const trial *ran, bool is_tested,
                             size_t buffer, any_element *storage);

array_view verification_expected(const verification *check, size_t buffer, any_element *storage);
bool verification_was_written(const verification *check, size_t buffer);
bool verification_oracle_covers(const verification *check, size_t buffer);

/* From verdict.c: the `check` of a result, and the worst of its outputs' verdicts. */
void verification_conclude(const verification *check, const char *values,
                           verification_outcome *concluded);
verdict verification_verdict(const verification *check);

/* A `check` that says why there was none. */
json_t *describe_unchecked(const char *reason);

/* For a kernel in which the checker found an error: a pass becomes such a check. */
void check_withhold_pass(json_t *described);

/* From oracle.c. A CPU that cannot run the kernel leaves the kind ORACLE_NONE and a reason. */
ww_status oracle_run(verification *check);
/* Whether it may run while the device or the checker uses the same inputs. */
bool oracle_can_overlap(const verification *check);
/* Whether the outputs of some of its blocks can be compared without the rest. */
bool oracle_can_be_sampled(const verification *check);

/* From evidence.c. The first fills in `clock_masks`, and the second accounts for the suspects. */
void probe_clock(verification *check);
void probe_rounding(verification *check);
/* Whether the side's runs say something about the suspects of this output. */
bool probes_concern(const verification *check, bool is_tested, size_t buffer);

/* From cancellation.c. Each drops the suspects that it shows to be differences of larger terms. */
void cancellation_probe_inputs(verification *check, bool is_tested);
void cancellation_probe_arithmetic(verification *check, bool is_tested);
void cancellation_probe_constants(verification *check, bool is_tested);

/* From double_reference.c: takes a reference's own rounding out of the suspects' errors. */
void reference_probe_in_double(verification *check);

/* From stale_outputs.c: sets `stale` in each outcome. */
ww_status stale_outputs_probe(verification *check);

/* From wide_check.c: repeats the check on wide values, and replaces *described if they mismatch. */
ww_status wide_check_run(verification *check, verification_outcome *concluded);
/* Makes the first wide inputs ahead of that, where there is room to spare. */
void wide_check_prepare(verification *check);

#endif
