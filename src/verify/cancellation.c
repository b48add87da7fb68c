/* Showing that an element is the small difference of larger terms, and so has their rounding
 * errors. Only the element itself can show that, by moving when those terms do. */
#include "verify/cancellation.h"

#include "verify/differences.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

enum { MOST_FRUITLESS_SHIFTS = 3 };

/* A random movement is often well below its usual size. */
static const double movement_weight = 4;

/* Some results are the same in every rounding mode, as cosf() is 1 for a tiny angle. So where
 * nearly all differences are seen to cancel, this share of them may be as far off unseen. */
static const double unmoved_share = 0.25;

/* What a constant in the source is changed by. */
static const double constant_share = 1e-5;

static bool may_cancel(const verification *state, bool is_tested, size_t buffer)
{
    return probes_concern(state, is_tested, buffer) &&
           comparison_may_cancel(&state->outcomes[buffer].compared);
}

static bool any_may_cancel(const verification *state, bool is_tested)
{
    for (size_t i = 0; i < state->work->layout.buffer_count; i++)
        if (may_cancel(state, is_tested, i))
            return true;
    return false;
}

/* Returns the largest error that was dropped; 0 for none. */
static double excuse_output(verification *state, bool is_tested, size_t buffer,
                            const job_build *first, const job_build *second, double weight)
{
    if (!first || !second || !may_cancel(state, is_tested, buffer))
        return 0;
    any_element folded[2];
    return comparison_excuse_cancelling(
        &state->outcomes[buffer].compared,
        verification_view(state, &first->run, is_tested, buffer, &folded[0]),
        verification_view(state, &second->run, is_tested, buffer, &folded[1]),
        movement_weight * weight);
}

/* Values differ by `share` between the runs, and the movement counts as if that were rtol. Returns
 * whether a difference was dropped. */
static bool excuse_by_shift(verification *state, bool is_tested, const job_build *base,
                            const job_build *shifted, double share)
{
    bool has_helped = false;
    for (size_t i = 0; i < state->work->layout.buffer_count; i++) {
        double weight = state->outcomes[i].compared.used.rtol / share;
        has_helped |= excuse_output(state, is_tested, i, base, shifted, weight) > 0;
    }
    return has_helped;
}

/* On wide values sums come near zero, where rounding decides a test of their sign. */
static bool excuse_steps(verification *state, bool is_tested, const job_build *base,
                         const job_build *shifted)
{
    bool has_helped = false;
    for (size_t i = 0; state->is_widened && shifted && i < state->work->layout.buffer_count; i++) {
        any_element folded[2];
        if (probes_concern(state, is_tested, i))
            has_helped |= comparison_excuse_steps(
                &state->outcomes[i].compared,
                verification_view(state, &base->run, is_tested, i, &folded[0]),
                verification_view(state, &shifted->run, is_tested, i, &folded[1]));
    }
    return has_helped;
}

static double shift(const void *largest_share, double random, double unit)
{
    (void)unit;
    return *(const double *)largest_share * (2 * random - 1);
}

/* Large enough to show in the job's coarsest type. */
static double choose_share(const job_layout *layout)
{
    double share = 0;
    for (size_t i = 0; i < layout->buffer_count; i++)
        share = fmax(share, element_info(layout->buffers[i].type)->default_rtol);
    return share;
}

static ww_status run_shifted(const job_build *base, double share, uint64_t seed, rerun *again)
{
    WW_TRY(rerun_prepare(base, again));
    WW_TRY(rerun_change_floats(again, shift, &share, seed));
    return rerun_launch(again, base->run.runner);
}

/* An error is within the tolerance if changing the inputs by rtol moves the element as far. */
void cancellation_probe_inputs(verification *state, bool is_tested)
{
    const job_build *base = verification_build(state, is_tested);
    double share = choose_share(&base->work.layout);
    int fruitless_count = 0;
    for (size_t probe = 0; probe < SHIFT_PROBE_COUNT && fruitless_count < MOST_FRUITLESS_SHIFTS &&
                           (any_may_cancel(state, is_tested) ||
                            (state->is_widened && probes_concern_any(state, is_tested)));
         probe++) {
        rerun passing = {0};
        rerun *again =
            !is_tested && state->probes_oracle_only ? &state->probes.shifted[probe] : &passing;
        if (!again->was_tried)
            rerun_settle(again, run_shifted(base, share, probe, again));
        bool has_helped = excuse_by_shift(state, is_tested, base, again->build, share);
        has_helped |= excuse_steps(state, is_tested, base, again->build);
        fruitless_count = has_helped ? 0 : fruitless_count + 1;
        rerun_free(&passing);
    }
}

/* The later runs repeat the first, on the same blocks. */
static ww_status run_directed(verification *state, const job_build *base, size_t probe, rerun *runs)
{
    static const int modes[DIRECTED_PROBE_COUNT] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    const job_build *repeated = probe == 0 ? base : runs[0].build;
    if (!repeated)
        return WW_ERROR_UNSUPPORTED;
    WW_TRY(rerun_prepare(repeated, &runs[probe]));
    return rerun_launch_on_cpu(&runs[probe], repeated, state->context, modes[probe]);
}

static void excuse_by_rounding(verification *state, bool is_tested, size_t buffer,
                               const rerun *runs)
{
    comparison *compared = &state->outcomes[buffer].compared;
    size_t count = compared->differing_count;
    double largest = 0;
    for (size_t i = 0; i < DIRECTED_PROBE_COUNT; i++) {
        const job_build *next = runs[(i + 1) % DIRECTED_PROBE_COUNT].build;
        largest = fmax(largest, excuse_output(state, is_tested, buffer, runs[i].build, next, 1));
    }
    if ((double)compared->differing_count <= unmoved_share * (double)count)
        comparison_excuse_up_to(compared, largest);
}

/* Terms that are no inputs, as in 1 + tanhf(x), move only when each operation rounds another way.
 */
void cancellation_probe_arithmetic(verification *state, bool is_tested)
{
    if (!any_may_cancel(state, is_tested))
        return;
    rerun passing[DIRECTED_PROBE_COUNT] = {0};
    rerun *runs = !is_tested && state->probes_oracle_only ? state->probes.directed : passing;
    for (size_t i = 0; i < DIRECTED_PROBE_COUNT; i++)
        if (!runs[i].was_tried)
            rerun_settle(&runs[i],
                         run_directed(state, verification_build(state, is_tested), i, runs));
    for (size_t i = 0; i < state->work->layout.buffer_count; i++)
        excuse_by_rounding(state, is_tested, i, runs);
    for (size_t i = 0; i < DIRECTED_PROBE_COUNT; i++)
        rerun_free(&passing[i]);
}

static void shift_constant(const token *word, edit_list *edits)
{
    bool is_fraction = word->kind == TOKEN_NUMBER && memchr(word->start, '.', word->length) &&
                       fmod(strtod(word->start, NULL), 1) != 0;
    if (is_fraction || token_is_any(word, "M_PI* CUDART_PI*"))
        edits_add(edits, word->start, word->length, "(%.*s * (1 + %ef))", (int)word->length,
                  word->start, constant_share);
}

static ww_status run_with_shifted_constants(const job_build *base, rerun *again)
{
    WW_TRY(rerun_prepare(base, again));
    WW_TRY(rerun_edit_source(again, shift_constant, &base->run.runner->device));
    return rerun_launch(again, base->run.runner);
}

/* A constant was rounded before the run. The sine of the float nearest to pi is not 0, whichever
 * way the run rounds. */
void cancellation_probe_constants(verification *state, bool is_tested)
{
    if (!any_may_cancel(state, is_tested))
        return;
    const job_build *base = verification_build(state, is_tested);
    rerun passing = {0};
    rerun *again = !is_tested && state->probes_oracle_only ? &state->probes.constants : &passing;
    if (!again->was_tried)
        rerun_settle(again, run_with_shifted_constants(base, again));
    excuse_by_shift(state, is_tested, base, again->build, constant_share);
    rerun_free(&passing);
}
