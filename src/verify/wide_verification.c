/* The verification again on wide values. Nobody asked for them, and they may be beyond what the
 * kernel is for, so only a plain difference between two sound runs counts against it. */
#include "verify/wide_verification.h"

#include "base/process.h"
#include "base/thread_pool.h"
#include "check/quick_check.h"
#include "verify/oracle.h"
#include "verify/outputs.h"
#include "verify/wide_values.h"

#include <fenv.h>
#include <math.h>

/* The second range is for a kernel that overflows in the first. */
static const int bounds[WIDE_RANGE_COUNT] = {WIDE_BOUND, 1};

/* Where a sample of blocks is sound, the CPU gets about this long. */
static const double cpu_budget_ns = 0.25e9;

/* An entry's own words for an array stand. */
static bool shares_contents(const verification *state, size_t buffer)
{
    size_t partner = state->partners[buffer];
    if (partner == SIZE_MAX)
        return false;
    const job *work = &state->tested->work;
    const job_buffer *theirs = &state->work->layout.buffers[buffer];
    const job_buffer *ours = &work->layout.buffers[partner];
    if (!element_info(ours->type)->is_float || ours->is_variable)
        return false;
    return !state->tested_kernel->bound->origins[partner].given ||
           (ours->type == theirs->type &&
            memcmp(buffer_view(ours, work->inputs).data,
                   buffer_view(theirs, state->work->inputs).data,
                   smaller(buffer_bytes(ours), buffer_bytes(theirs))) == 0);
}

static uint64_t choose_block_limit(const verification *state)
{
    const job_build *oracle = state->oracle;
    const trial_facts *facts = &oracle->run.facts;
    if (state->kind != ORACLE_CPU || layout_step_count(&oracle->work.layout) > 1 ||
        !oracle_can_be_sampled(state) || facts->first_launch_ns < cpu_budget_ns)
        return oracle->block_limit;
    uint64_t blocks = oracle->block_limit ? oracle->block_limit
                                          : shape_blocks(&oracle->work.layout.launches[0].shape);
    return (uint64_t)ceil((double)blocks * cpu_budget_ns / facts->first_launch_ns);
}

typedef struct tested_run {
    const verification *state;
    const shared_memory *oracle_inputs;
    int bound;
    rerun again;
} tested_run;

static ww_status run_tested(void *context)
{
    tested_run *run = context;
    const verification *state = run->state;
    if (state->tested->work.inputs == state->work->inputs) {
        WW_TRY(rerun_prepare(state->tested, &run->again));
        run->again.build->work.inputs = run->oracle_inputs;
    } else {
        size_t partners[MOST_BUFFERS];
        for (size_t i = 0; i < state->work->layout.buffer_count; i++)
            partners[i] = shares_contents(state, i) ? state->partners[i] : SIZE_MAX;
        WW_TRY(
            wide_values_prepare(state->kernel, run->bound, state->tested, partners, &run->again));
    }
    return rerun_launch_briefly(&run->again, state->tested);
}

/* Where its inputs cannot be made, it has a reason and no oracle. */
static ww_status create_wide(const verification *state, int bound, verification **created)
{
    verification *wide = *created = calloc(1, sizeof *wide);
    if (!wide)
        return FAIL_MEMORY();
    wide->context = state->context;
    wide->kernel = state->kernel;
    wide->kind = state->kind;
    wide->is_widened = true;
    wide->probes_oracle_only = state->probes_oracle_only;
    /* Expected values hold for the usual inputs alone. */
    wide->rules = state->rules;
    wide->rules.has_expectations = false;
    for (size_t i = 0; i < MOST_BUFFERS; i++)
        if (state->rules.outputs[i].expected_data)
            wide->rules.outputs[i] = (output_rule){.is_ignored = true};
    if (wide_values_prepare(state->kernel, bound, state->oracle, NULL, &wide->wide_oracle) !=
        WW_OK) {
        text_printf(&wide->reason, "%.*s", FIRST_LINE(ww_last_error()));
        rerun_free(&wide->wide_oracle);
        return WW_OK;
    }
    wide->oracle = wide->wide_oracle.build;
    wide->wide_work = *state->work;
    wide->wide_work.inputs = &wide->wide_oracle.inputs;
    wide->work = &wide->wide_work;
    return WW_OK;
}

/* If it fails, `wide` is left with a reason and no oracle. */
static void run_oracle(const verification *state, verification *wide)
{
    wide->has_run_oracle = true;
    wide->oracle->block_limit = choose_block_limit(state);
    ww_status status = rerun_launch_briefly(&wide->wide_oracle, state->oracle);
    if (status == WW_OK)
        return;
    if (state->kind == ORACLE_REFERENCE && (status == WW_ERROR_FAULT || status == WW_ERROR_TIMEOUT))
        text_add(&wide->reason, "the reference faults or does not end");
    else
        text_printf(&wide->reason, "%.*s", FIRST_LINE(ww_last_error()));
    wide->oracle = NULL;
}

/* Returns how the tested job's run went; where the oracle fails, it may not have run. */
static ww_status run_both(const verification *state, verification *wide, tested_run *run)
{
    bool needs_oracle = wide->oracle && !wide->has_run_oracle;
    if (!needs_oracle || !oracle_can_overlap(state)) {
        if (needs_oracle)
            run_oracle(state, wide);
        return wide->oracle ? run_tested(run) : WW_OK;
    }
    background_step step;
    background_start(&step, run_tested, run);
    run_oracle(state, wide);
    return background_join(&step);
}

/* A read out of bounds need not fault, and gives each run other values. */
static bool leaves_its_arrays(const verification *wide, const loaded_job *kernel,
                              const job_build *ran)
{
    loaded_job *copy = malloc(sizeof *copy);
    if (!copy)
        return false;
    *copy = *kernel;
    copy->work.inputs = ran->work.inputs;
    check_report report = {0};
    quick_check_several(wide->context, &(const loaded_job *){copy}, 1, &report);
    findings_free(&report.findings);
    free(copy);
    return report.has_strays;
}

/* A GPU keeps no record of an overflow, so its kernel runs on the CPU. Where that cannot be, a NaN
 * is taken for the trace of one. */
static bool has_overflowed(const verification *wide, const job_build *ran)
{
    if (ran->run.runner->device.is_host)
        return ran->run.facts.has_overflowed;
    rerun again = {0};
    bool is_known = rerun_prepare(ran, &again) == WW_OK &&
                    rerun_launch_on_cpu(&again, ran, wide->context, FE_TONEAREST) == WW_OK;
    bool is_found = is_known && again.build->run.facts.has_overflowed;
    rerun_free(&again);
    for (size_t i = 0; !is_known && i < wide->work->layout.buffer_count; i++)
        is_found |= element_info(wide->work->layout.buffers[i].type)->is_float &&
                    wide->outcomes[i].compared.differing_count > 0 &&
                    !wide->outcomes[i].compared.may_be_rounding;
    return is_found;
}

typedef struct wide_outcome {
    text words;
    text obstacle; /* why these values show nothing; empty if they do */
    bool overflows;
    verification_outcome *concluded; /* which a mismatch replaces */
} wide_outcome;

static ww_status compare_runs(const verification *state, verification *wide, wide_outcome *outcome)
{
    memcpy(wide->partners, state->partners, sizeof wide->partners);
    WW_TRY(outputs_compare(wide));
    if (verification_verdict(wide) != VERDICT_MISMATCH)
        return WW_OK;
    const char *undefined = wide->tested->run.facts.undefined;
    undefined = *undefined ? undefined : wide->oracle->run.facts.undefined;
    text_printf(&outcome->obstacle, "%.*s", FIRST_LINE(undefined));
    if (outcome->obstacle.size > 0)
        return WW_OK;
    if (leaves_its_arrays(wide, state->tested_kernel, wide->tested) ||
        (wide->kind == ORACLE_BASELINE && leaves_its_arrays(wide, state->kernel, wide->oracle))) {
        text_add(&outcome->obstacle, "the kernel goes out of bounds");
        return WW_OK;
    }
    outcome->overflows = has_overflowed(wide, wide->oracle) ||
                         (wide->kind != ORACLE_CPU && has_overflowed(wide, wide->tested));
    if (outcome->overflows)
        text_add(&outcome->obstacle, "a value overflows");
    else
        verification_conclude(wide, text_string(&outcome->words), outcome->concluded);
    return WW_OK;
}

static ww_status try_range(verification *state, size_t range, wide_outcome *outcome)
{
    if (!state->widened[range])
        WW_TRY(create_wide(state, bounds[range], &state->widened[range]));
    verification *wide = state->widened[range];
    tested_run run = {state, &wide->wide_oracle.inputs, bounds[range], {0}};
    bool has_run = run_both(state, wide, &run) == WW_OK;
    ww_status status = WW_OK;
    if (!wide->oracle) {
        text_add(&outcome->obstacle, text_string(&wide->reason));
        rerun_free(&wide->wide_oracle);
    } else if (!has_run) {
        text_printf(&outcome->obstacle, "%.*s", FIRST_LINE(ww_last_error()));
    } else {
        wide->tested = run.again.build;
        status = compare_runs(state, wide, outcome);
        wide->tested = NULL;
    }
    rerun_free(&run.again);
    return status;
}

static bool compares_with_oracle(const verification *state)
{
    for (size_t i = 0; i < state->work->layout.buffer_count; i++)
        if (verification_oracle_covers(state, i) && state->partners[i] != SIZE_MAX &&
            !state->rules.outputs[i].expected_data && !state->rules.outputs[i].is_ignored)
            return true;
    return false;
}

void wide_verification_prepare(verification *state)
{
    enum { SPARE_SNAPSHOTS = 8 };
    size_t spare_bytes = host_memory_available_bytes() / SPARE_SNAPSHOTS;
    text words = {0};
    wide_values_spell(state->kernel, bounds[0], &words);
    if (words.size > 0 && compares_with_oracle(state) &&
        state->work->layout.snapshot_bytes < spare_bytes)
        create_wide(state, bounds[0], &state->widened[0]);
    text_free(&words);
}

ww_status wide_verification_run(verification *state, verification_outcome *concluded)
{
    bool goes_on = compares_with_oracle(state);
    ww_status status = WW_OK;
    for (size_t range = 0; status == WW_OK && goes_on && range < WIDE_RANGE_COUNT; range++) {
        wide_outcome outcome = {.concluded = concluded};
        wide_values_spell(state->kernel, bounds[range], &outcome.words);
        if (outcome.words.size == 0)
            break;
        status = try_range(state, range, &outcome);
        if (outcome.obstacle.size > 0)
            findings_note(&state->context->findings, "nothing was compared with %s, where %s",
                          outcome.words.data, outcome.obstacle.data);
        else
            result_set(concluded->details, "wide_values", result_string(outcome.words.data));
        goes_on = outcome.overflows;
        text_free(&outcome.words);
        text_free(&outcome.obstacle);
    }
    return status == WW_OK ? process_check_not_stopped() : status;
}
