/* Accounting for differences. A probe runs one build again with one thing changed, and notes how
 * far the differing elements move. A probe that fails shows nothing, and is no error. */
#include "verify/rounding_probes.h"

#include "verify/differences.h"
#include "verify/double_reference.h"

#include <fenv.h>

/* Zeroed is the same run again, which comes first. */
typedef struct nudging {
    bool is_unfused;
    int nudge_units; /* in the last place, of every float input */
    int direction;   /* 1 from zero, -1 towards it, 0 for each at random */
} nudging;

/* The first operation may round a nudge of one unit away, so larger ones follow. What they move
 * counts for that much less. */
static const nudging nudgings[FIRST_SHIFT_PROBE] = {
    {false, 0, 0},  {true, 0, 0},  {false, 1, 0},  {false, 1, 1},
    {false, 1, -1}, {false, 5, 1}, {false, 5, -1},
};

/* An oracle slower than this is not run again and again. */
static const double slow_oracle_ns = 3e9;

/* Reordered float atomics move a result by less than this share of its size. */
static const double reordering_share = 0.01;

enum { MOST_FRUITLESS_SHIFTS = 3, DIRECTED_PROBE_COUNT = PROBE_COUNT - FIRST_DIRECTED_PROBE };

/* A random movement is often well below its usual size. */
static const double movement_weight = 4;

/* Some results are the same in every rounding mode, as cosf() is 1 for a tiny angle. So where
 * nearly all differences are seen to cancel, this share of them may be as far off unseen. */
static const double unmoved_share = 0.25;

/* What a constant in the source is changed by. */
static const double constant_share = 1e-5;

static double nudge(const void *shared, double random, double unit)
{
    const nudging *how = shared;
    bool grows = how->direction == 0 ? random < 0.5 : how->direction > 0;
    return (grows ? unit : -unit) * how->nudge_units;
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

static void shift_constant(const token *word, edit_list *edits)
{
    bool is_fraction = word->kind == TOKEN_NUMBER && memchr(word->start, '.', word->length) &&
                       fmod(strtod(word->start, NULL), 1) != 0;
    if (is_fraction || token_is_any(word, "M_PI* CUDART_PI*"))
        edits_add(edits, word->start, word->length, "(%.*s * (1 + %ef))", (int)word->length,
                  word->start, constant_share);
}

static const job_build *build_of(const verification *state, bool is_tested)
{
    return is_tested ? state->tested : state->oracle;
}

static ww_status run_changed(const job_build *base, size_t probe, rerun *again)
{
    const device_info *device = &base->run.runner->device;
    WW_TRY(rerun_prepare(base, again));
    if (probe == DOUBLE_PROBE) {
        WW_TRY(reference_build_in_double(base, again));
    } else if (probe == CONSTANTS_PROBE) {
        WW_TRY(rerun_edit_source(again, shift_constant, device));
    } else if (probe >= FIRST_SHIFT_PROBE) {
        double share = choose_share(&base->work.layout);
        WW_TRY(rerun_change_floats(again, shift, &share, probe - FIRST_SHIFT_PROBE));
    } else if (nudgings[probe].is_unfused) {
        again->build->request.is_unfused = true;
        WW_TRY(job_build_compile(again->build, device));
    } else if (nudgings[probe].nudge_units > 0) {
        WW_TRY(rerun_change_floats(again, nudge, &nudgings[probe], 0));
    }
    return rerun_launch(again, base->run.runner);
}

/* NULL if it fails. It lies in *passing, which the caller frees, unless it is to be kept. */
static const job_build *run_probe(verification *state, bool is_tested, size_t probe, rerun *passing)
{
    rerun *again = !is_tested && state->probes_oracle_only ? &state->probes[probe] : passing;
    if (!again->was_tried)
        rerun_settle(again, run_changed(build_of(state, is_tested), probe, again));
    return again->build;
}

/* Whether that build's runs say something about the differences in an output. */
static bool probes_concern(const verification *state, bool is_tested, size_t buffer)
{
    return state->outcomes[buffer].compared.differences.count > 0 &&
           !state->outcomes[buffer].is_unsteady &&
           (is_tested || !state->rules.outputs[buffer].expected_data);
}

static bool probes_concern_any(const verification *state, bool is_tested)
{
    for (size_t i = 0; i < state->work->layout.buffer_count; i++)
        if (probes_concern(state, is_tested, i))
            return true;
    return false;
}

static double reordering_allowance(const verification *state, const job_build *base,
                                   const comparison *compared)
{
    if (!job_uses_atomics(&base->work))
        return 0;
    /* On wide values a whole sum may cancel, and then its size says nothing of its terms'. */
    return state->is_widened ? INFINITY : reordering_share * compared->inexact_size;
}

static void probe_movements(verification *state, bool is_tested, size_t probe)
{
    rerun passing = {0};
    const job_build *base = build_of(state, is_tested);
    const job_build *moved = run_probe(state, is_tested, probe, &passing);
    for (size_t i = 0; moved && i < state->work->layout.buffer_count; i++) {
        output_outcome *outcome = &state->outcomes[i];
        if (!probes_concern(state, is_tested, i))
            continue;
        any_element folded[2];
        double largest = comparison_add_movement(
            &outcome->compared, verification_view(state, &base->run, is_tested, i, &folded[0]),
            verification_view(state, &moved->run, is_tested, i, &folded[1]),
            1 / fmax(nudgings[probe].nudge_units, 1));
        outcome->is_unsteady =
            probe == 0 && largest > reordering_allowance(state, base, &outcome->compared);
    }
    rerun_free(&passing);
}

/* An element may be the small difference of larger terms, and so have their rounding errors. Only
 * the element itself can show that, by moving when those terms do. */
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
static bool excuse_by_shift(verification *state, bool is_tested, const job_build *shifted,
                            double share)
{
    const job_build *base = build_of(state, is_tested);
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

/* An error is within the tolerance if changing the inputs by rtol moves the element as far. */
static void probe_inputs(verification *state, bool is_tested)
{
    const job_build *base = build_of(state, is_tested);
    double share = choose_share(&base->work.layout);
    int fruitless_count = 0;
    for (size_t probe = FIRST_SHIFT_PROBE;
         probe < CONSTANTS_PROBE && fruitless_count < MOST_FRUITLESS_SHIFTS &&
         (any_may_cancel(state, is_tested) ||
          (state->is_widened && probes_concern_any(state, is_tested)));
         probe++) {
        rerun passing = {0};
        const job_build *shifted = run_probe(state, is_tested, probe, &passing);
        bool has_helped = excuse_by_shift(state, is_tested, shifted, share);
        has_helped |= excuse_steps(state, is_tested, base, shifted);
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

/* Terms that are no inputs, as in 1 + tanhf(x), move only when operations round another way. */
static void probe_directions(verification *state, bool is_tested)
{
    if (!any_may_cancel(state, is_tested))
        return;
    rerun passing[DIRECTED_PROBE_COUNT] = {0};
    rerun *runs =
        !is_tested && state->probes_oracle_only ? &state->probes[FIRST_DIRECTED_PROBE] : passing;
    for (size_t i = 0; i < DIRECTED_PROBE_COUNT; i++)
        if (!runs[i].was_tried)
            rerun_settle(&runs[i], run_directed(state, build_of(state, is_tested), i, runs));
    for (size_t i = 0; i < state->work->layout.buffer_count; i++)
        excuse_by_rounding(state, is_tested, i, runs);
    for (size_t i = 0; i < DIRECTED_PROBE_COUNT; i++)
        rerun_free(&passing[i]);
}

/* A constant was rounded before the run. The sine of the float nearest to pi is not 0, whichever
 * way the run rounds. */
static void probe_constants(verification *state, bool is_tested)
{
    rerun passing = {0};
    if (any_may_cancel(state, is_tested))
        excuse_by_shift(state, is_tested, run_probe(state, is_tested, CONSTANTS_PROBE, &passing),
                        constant_share);
    rerun_free(&passing);
}

/* Takes a reference's own rounding out of the differences. */
static void probe_in_double(verification *state)
{
    rerun *again = &state->probes[DOUBLE_PROBE];
    if (!again->was_tried)
        rerun_settle(again, run_changed(state->oracle, DOUBLE_PROBE, again));
    for (size_t i = 0; again->build && i < state->work->layout.buffer_count; i++) {
        output_outcome *outcome = &state->outcomes[i];
        if (!probes_concern(state, false, i) || comparison_is_rounding(&outcome->compared))
            continue;
        any_element folded[2];
        comparison_correct_expected(
            &outcome->compared, verification_view(state, &state->tested->run, true, i, &folded[0]),
            verification_view(state, &again->build->run, false, i, &folded[1]));
        outcome->is_reference_inexact = comparison_is_rounding(&outcome->compared);
    }
}

/* Whether more probes could still change an output's verdict. */
static bool is_open(const verification *state)
{
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        const output_outcome *outcome = &state->outcomes[i];
        if (outcome->compared.differing_count > 0 && outcome->compared.may_be_rounding &&
            !outcome->is_unsteady && !comparison_is_rounding(&outcome->compared))
            return true;
    }
    return false;
}

/* Whether it would pass if the differences that may cancel were shown to. */
static bool turns_on_cancelling(const verification *state)
{
    for (size_t i = 0; i < MOST_BUFFERS; i++)
        if (state->outcomes[i].is_unsteady ||
            comparison_has_plain_error(&state->outcomes[i].compared))
            return false;
    return is_open(state);
}

/* A race would pass for movement in every other probe, so a build is first tried for one. */
static void probe_steadiness_and_inputs(verification *state, bool is_tested)
{
    probe_movements(state, is_tested, 0);
    probe_inputs(state, is_tested);
}

static void probe_arithmetic(verification *state, bool probes_oracle)
{
    if (probes_oracle)
        probe_directions(state, false);
    if (state->kind != ORACLE_CPU || !probes_oracle)
        probe_directions(state, true);
    probe_constants(state, true);
    if (probes_oracle && state->kind != ORACLE_CPU)
        probe_constants(state, false);
}

/* The probes that need no build come first, and settle most cases. */
void probe_rounding(verification *state)
{
    if (!is_open(state))
        return;
    context_progress(state->context, "looking into a difference");
    bool probes_oracle =
        state->kind != ORACLE_NONE && state->oracle->run.facts.first_launch_ns < slow_oracle_ns;
    bool probes_tested =
        !(probes_oracle && state->probes_oracle_only) || state->rules.has_expectations;
    if (probes_tested)
        probe_steadiness_and_inputs(state, true);
    if (probes_oracle && probes_concern_any(state, true))
        probe_steadiness_and_inputs(state, false);
    bool has_probed_arithmetic = turns_on_cancelling(state);
    if (has_probed_arithmetic)
        probe_arithmetic(state, probes_oracle);
    if (state->kind == ORACLE_REFERENCE && is_open(state))
        probe_in_double(state);
    for (size_t i = 1; probes_tested && i < FIRST_SHIFT_PROBE && is_open(state); i++)
        probe_movements(state, true, i);
    for (size_t i = 1; probes_oracle && i < FIRST_SHIFT_PROBE && is_open(state); i++)
        probe_movements(state, false, i);
    if (!has_probed_arithmetic && turns_on_cancelling(state))
        probe_arithmetic(state, probes_oracle);
}

static ww_status run_with_clock(verification *state, bool is_fast, job_build **ran)
{
    worker *cpu;
    WW_TRY(context_cpu_worker(state->context, &cpu));
    WW_TRY(job_build_create(&state->kernel->request, state->work, ran));
    (*ran)->request.architecture = state->context->device.device.architecture;
    (*ran)->request.has_fast_clock = is_fast;
    (*ran)->block_limit = state->kind == ORACLE_CPU ? state->oracle->block_limit : 0;
    WW_TRY(job_build_compile(*ran, &cpu->device));
    return job_build_run(*ran, cpu);
}

static bool *find_clock_mask(const trial *usual, const trial *fast, size_t buffer)
{
    array_view output = trial_output(usual, buffer);
    array_view other = trial_output(fast, buffer);
    bool *mask = calloc(output.count + 1, sizeof *mask);
    bool is_marked = false;
    for (size_t i = 0; mask && i < output.count; i++) {
        number value = element_get(output.type, output.data, i);
        number change = fabsl(value - element_get(other.type, other.data, i));
        mask[i] =
            change > (element_info(output.type)->is_float ? reordering_share * fabsl(value) : 0);
        is_marked |= mask[i];
    }
    if (is_marked)
        return mask;
    free(mask);
    return NULL;
}

void probe_clock(verification *state)
{
    job_build *usual = NULL;
    job_build *fast = NULL;
    state->has_probed_clock = true;
    context_progress(state->context, "looking into a difference");
    bool has_run = run_with_clock(state, false, &usual) == WW_OK &&
                   run_with_clock(state, true, &fast) == WW_OK;
    for (size_t i = 0; has_run && i < usual->work.layout.buffer_count; i++)
        if (state->outcomes[i].is_compared && !state->rules.outputs[i].expected_data)
            state->clock_masks[i] = find_clock_mask(&usual->run, &fast->run, i);
    job_build_free(usual);
    job_build_free(fast);
}
