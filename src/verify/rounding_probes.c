/* Accounting for differences. A probe runs one build again with one thing changed, and notes how
 * far the differing elements move. A probe that fails shows nothing, and is no error. */
#include "verify/rounding_probes.h"

#include "verify/cancellation.h"
#include "verify/differences.h"
#include "verify/double_reference.h"

#include <math.h>

/* Zeroed is the same run again, which comes first. */
typedef struct probe {
    bool is_unfused;
    int nudge_units; /* in the last place, of every float input */
    int direction;   /* 1 from zero, -1 towards it, 0 for each at random */
} probe;

/* The first operation may round a nudge of one unit away, so larger ones follow. What they move
 * counts for that much less. */
static const probe probes[ROUNDING_PROBE_COUNT] = {
    {false, 0, 0},  {true, 0, 0},  {false, 1, 0},  {false, 1, 1},
    {false, 1, -1}, {false, 5, 1}, {false, 5, -1},
};

/* An oracle slower than this is not run again and again. */
static const double slow_oracle_ns = 3e9;

/* Reordered float atomics move a result by less than this share of its size. */
static const double reordering_share = 0.01;

static double nudge(const void *shared, double random, double unit)
{
    const probe *how = shared;
    bool grows = how->direction == 0 ? random < 0.5 : how->direction > 0;
    return (grows ? unit : -unit) * how->nudge_units;
}

static double reordering_allowance(const verification *state, const job_build *base,
                                   const comparison *compared)
{
    if (!job_uses_atomics(&base->work))
        return 0;
    /* On wide values a whole sum may cancel, and then its size says nothing of its terms'. */
    return state->is_widened ? INFINITY : reordering_share * compared->inexact_size;
}

static void note_movements(verification *state, bool is_tested, const job_build *moved, probe how)
{
    const job_build *base = verification_build(state, is_tested);
    for (size_t i = 0; i < state->work->layout.buffer_count; i++) {
        output_outcome *outcome = &state->outcomes[i];
        if (!probes_concern(state, is_tested, i))
            continue;
        any_element folded[2];
        double largest = comparison_add_movement(
            &outcome->compared, verification_view(state, &base->run, is_tested, i, &folded[0]),
            verification_view(state, &moved->run, is_tested, i, &folded[1]),
            1 / fmax(how.nudge_units, 1));
        outcome->is_unsteady = !how.is_unfused && how.nudge_units == 0 &&
                               largest > reordering_allowance(state, base, &outcome->compared);
    }
}

static ww_status run_changed(const job_build *base, probe how, rerun *again)
{
    WW_TRY(rerun_prepare(base, again));
    again->build->request.is_unfused = how.is_unfused;
    if (how.is_unfused)
        WW_TRY(job_build_compile(again->build, &base->run.runner->device));
    if (how.nudge_units > 0)
        WW_TRY(rerun_change_floats(again, nudge, &how, 0));
    return rerun_launch(again, base->run.runner);
}

static void run_probe(verification *state, bool is_tested, size_t index)
{
    rerun passing = {0};
    rerun *again =
        !is_tested && state->probes_oracle_only ? &state->probes.rounded[index] : &passing;
    if (!again->was_tried)
        rerun_settle(again,
                     run_changed(verification_build(state, is_tested), probes[index], again));
    if (again->build)
        note_movements(state, is_tested, again->build, probes[index]);
    rerun_free(&passing);
}

static bool differs(const output_outcome *outcome)
{
    return outcome->compared.differing_count > 0;
}

/* Whether more probes could still change an output's verdict. */
static bool is_open(const verification *state)
{
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        const output_outcome *outcome = &state->outcomes[i];
        if (differs(outcome) && outcome->compared.may_be_rounding && !outcome->is_unsteady &&
            !comparison_is_rounding(&outcome->compared))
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
    run_probe(state, is_tested, 0);
    cancellation_probe_inputs(state, is_tested);
}

static void probe_arithmetic(verification *state, bool probes_oracle)
{
    if (probes_oracle)
        cancellation_probe_arithmetic(state, false);
    if (state->kind != ORACLE_CPU || !probes_oracle)
        cancellation_probe_arithmetic(state, true);
    cancellation_probe_constants(state, true);
    if (probes_oracle && state->kind != ORACLE_CPU)
        cancellation_probe_constants(state, false);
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
        reference_probe_in_double(state);
    for (size_t i = 1; probes_tested && i < ROUNDING_PROBE_COUNT && is_open(state); i++)
        run_probe(state, true, i);
    for (size_t i = 1; probes_oracle && i < ROUNDING_PROBE_COUNT && is_open(state); i++)
        run_probe(state, false, i);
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
