/* Accounting for differences. A probe runs one side again with one thing changed, and notes how
 * far the differing elements move. A probe that fails is no evidence, and no error. */
#include "verify/verify.h"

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

bool probes_concern(const verification *check, bool is_tested, size_t buffer)
{
    return check->outcomes[buffer].compared.suspects.count > 0 &&
           !check->outcomes[buffer].is_unsteady &&
           (is_tested || !check->rules.outputs[buffer].expected_data);
}

static double reordering_allowance(const verification *check, const job_build *base,
                                   const comparison *compared)
{
    if (!job_uses_atomics(&base->work))
        return 0;
    /* On wide values a whole sum may cancel, and then its size says nothing of its terms'. */
    return check->is_widened ? INFINITY : reordering_share * compared->inexact_size;
}

static void note_movements(verification *check, bool is_tested, const job_build *moved, probe how)
{
    const job_build *base = is_tested ? check->tested : check->oracle;
    for (size_t i = 0; i < check->work->layout.buffer_count; i++) {
        output_outcome *outcome = &check->outcomes[i];
        if (!probes_concern(check, is_tested, i))
            continue;
        any_element folded[2];
        double largest = comparison_add_movement(
            &outcome->compared, verification_view(check, &base->run, is_tested, i, &folded[0]),
            verification_view(check, &moved->run, is_tested, i, &folded[1]),
            1 / fmax(how.nudge_units, 1));
        outcome->is_unsteady = !how.is_unfused && how.nudge_units == 0 &&
                               largest > reordering_allowance(check, base, &outcome->compared);
    }
}

static ww_status run_moved(const job_build *base, probe how, rerun *again)
{
    WW_TRY(rerun_prepare(base, again));
    again->moved->request.is_unfused = how.is_unfused;
    if (how.is_unfused)
        WW_TRY(job_build_compile(again->moved, &base->run.runner->device));
    if (how.nudge_units > 0)
        WW_TRY(rerun_change_floats(again, nudge, &how, 0));
    return rerun_launch(again, base->run.runner);
}

static void run_probe(verification *check, bool is_tested, size_t index)
{
    rerun passing = {0};
    rerun *again =
        !is_tested && check->probes_oracle_only ? &check->probes.rounded[index] : &passing;
    if (!again->was_tried)
        rerun_settle(again,
                     run_moved(is_tested ? check->tested : check->oracle, probes[index], again));
    if (again->moved)
        note_movements(check, is_tested, again->moved, probes[index]);
    rerun_free(&passing);
}

static bool differs(const output_outcome *outcome)
{
    return outcome->compared.differing_count > 0;
}

/* Whether more evidence could still change an output's verdict. */
static bool is_open(const verification *check)
{
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        const output_outcome *outcome = &check->outcomes[i];
        if (differs(outcome) && outcome->compared.may_be_rounding && !outcome->is_unsteady &&
            !comparison_is_rounding(&outcome->compared))
            return true;
    }
    return false;
}

/* Whether the check would pass if the suspects that may cancel were shown to. */
static bool turns_on_cancelling(const verification *check)
{
    for (size_t i = 0; i < MOST_BUFFERS; i++)
        if (check->outcomes[i].is_unsteady ||
            comparison_has_plain_error(&check->outcomes[i].compared))
            return false;
    return is_open(check);
}

/* A race would pass for movement in every other probe, so a side is first tried for one. */
static void probe_steadiness_and_inputs(verification *check, bool is_tested)
{
    run_probe(check, is_tested, 0);
    cancellation_probe_inputs(check, is_tested);
}

static bool has_suspects(const verification *check)
{
    for (size_t i = 0; i < MOST_BUFFERS; i++)
        if (probes_concern(check, true, i))
            return true;
    return false;
}

static void probe_arithmetic(verification *check, bool probes_oracle)
{
    if (probes_oracle)
        cancellation_probe_arithmetic(check, false);
    if (check->kind != ORACLE_CPU || !probes_oracle)
        cancellation_probe_arithmetic(check, true);
    cancellation_probe_constants(check, true);
    if (probes_oracle && check->kind != ORACLE_CPU)
        cancellation_probe_constants(check, false);
}

/* The probes that need no build come first, and settle most cases. */
void probe_rounding(verification *check)
{
    if (!is_open(check))
        return;
    context_progress(check->context, "looking into a difference");
    bool probes_oracle =
        check->kind != ORACLE_NONE && check->oracle->run.facts.first_launch_ns < slow_oracle_ns;
    bool probes_tested =
        !(probes_oracle && check->probes_oracle_only) || check->rules.has_expectations;
    if (probes_tested)
        probe_steadiness_and_inputs(check, true);
    if (probes_oracle && has_suspects(check))
        probe_steadiness_and_inputs(check, false);
    bool has_probed_arithmetic = turns_on_cancelling(check);
    if (has_probed_arithmetic)
        probe_arithmetic(check, probes_oracle);
    if (check->kind == ORACLE_REFERENCE && is_open(check))
        reference_probe_in_double(check);
    for (size_t i = 1; probes_tested && i < ROUNDING_PROBE_COUNT && is_open(check); i++)
        run_probe(check, true, i);
    for (size_t i = 1; probes_oracle && i < ROUNDING_PROBE_COUNT && is_open(check); i++)
        run_probe(check, false, i);
    if (!has_probed_arithmetic && turns_on_cancelling(check))
        probe_arithmetic(check, probes_oracle);
}

static ww_status run_with_clock(verification *check, bool is_fast, job_build **ran)
{
    worker *cpu;
    WW_TRY(context_cpu_worker(check->context, &cpu));
    WW_TRY(job_build_create(&check->checked->request, check->work, ran));
    (*ran)->request.architecture = check->context->device.device.architecture;
    (*ran)->request.has_fast_clock = is_fast;
    (*ran)->block_limit = check->kind == ORACLE_CPU ? check->oracle->block_limit : 0;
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

void probe_clock(verification *check)
{
    job_build *usual = NULL;
    job_build *fast = NULL;
    check->has_probed_clock = true;
    context_progress(check->context, "looking into a difference");
    bool has_run = run_with_clock(check, false, &usual) == WW_OK &&
                   run_with_clock(check, true, &fast) == WW_OK;
    for (size_t i = 0; has_run && i < usual->work.layout.buffer_count; i++)
        if (check->outcomes[i].is_compared && !check->rules.outputs[i].expected_data)
            check->clock_masks[i] = find_clock_mask(&usual->run, &fast->run, i);
    job_build_free(usual);
    job_build_free(fast);
}
