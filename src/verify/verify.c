/* Verifying a kernel's outputs: choosing the oracle, and the steps in their order. */
#include "verify/verify.h"

#include "verify/outputs.h"
#include "verify/unset_variables.h"
#include "verify/verdict.h"
#include "verify/wide_verification.h"

ww_status verification_create(command_context *context, const loaded_job *kernel,
                              job_build *baseline, verification **created)
{
    verification *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->context = context;
    state->kernel = kernel;
    state->work = &kernel->work;
    ww_status status = expectations_read(kernel, &state->rules);
    expectations_note_tables(kernel, &state->rules, &context->findings);
    if (status != WW_OK) {
        verification_free(state);
        return status;
    }
    if (state->rules.is_skipped)
        text_add(&state->reason, "--no-check was given");
    else if (state->rules.reference)
        state->kind = ORACLE_REFERENCE;
    else if (!state->rules.has_expectations && baseline)
        state->kind = ORACLE_BASELINE;
    else if (!state->rules.has_expectations && kernel->is_compiled)
        text_add(&state->reason, "the CPU cannot run compiled code; use --expect");
    else if (!state->rules.has_expectations && !context->device.device.is_host)
        state->kind = ORACLE_CPU;
    else if (!state->rules.has_expectations)
        text_add(&state->reason,
                 "the CPU cannot be its own reference; use --reference or --expect");
    if (state->kind == ORACLE_BASELINE)
        state->oracle = baseline;
    *created = state;
    return WW_OK;
}

static void free_probes(oracle_probes *probes)
{
    for (size_t i = 0; i < ROUNDING_PROBE_COUNT; i++)
        rerun_free(&probes->rounded[i]);
    for (size_t i = 0; i < SHIFT_PROBE_COUNT; i++)
        rerun_free(&probes->shifted[i]);
    for (size_t i = 0; i < DIRECTED_PROBE_COUNT; i++)
        rerun_free(&probes->directed[i]);
    rerun_free(&probes->constants);
    rerun_free(&probes->in_double);
    for (size_t i = 0; i < MOST_BUFFERS; i++)
        poison_outcome_free(&probes->poisoned[i]);
}

void verification_free(verification *freed)
{
    if (!freed)
        return;
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        comparison_free(&freed->outcomes[i].compared);
        free(freed->clock_masks[i]);
    }
    for (size_t i = 0; i < WIDE_RANGE_COUNT; i++)
        verification_free(freed->widened[i]);
    free_probes(&freed->probes);
    rerun_free(&freed->wide_oracle);
    if (freed->kind != ORACLE_BASELINE && !freed->is_widened)
        job_build_free(freed->oracle);
    expectations_free(&freed->rules);
    status_free(&freed->oracle_build);
    text_free(&freed->reason);
    text_free(&freed->guesses);
    free(freed);
}

/* Sets the outcome of runs that no comparison could say anything about. */
static bool find_obstacle(const verification *state, verification_outcome *outcome)
{
    if (state->tested->run.facts.undefined[0] && !state->rules.is_skipped)
        outcome_set(outcome, VERDICT_EMPTY, state->tested->run.facts.undefined);
    else if (state->kind == ORACLE_NONE && !state->rules.has_expectations)
        outcome_set(outcome, VERDICT_UNCHECKED, text_string(&state->reason));
    else if (unset_variable_find(state->tested_kernel, &state->tested->run, &outcome->reason) ||
             (state->kind == ORACLE_BASELINE &&
              unset_variable_find(state->kernel, &state->oracle->run, &outcome->reason)))
        outcome->verdict = VERDICT_EMPTY;
    else
        return false;
    return true;
}

ww_status verification_judge(verification *state, const loaded_job *kernel, job_build *tested,
                             const size_t *partners, verification_outcome *outcome)
{
    state->tested_kernel = kernel;
    state->tested = tested;
    const job_layout *layout = &state->work->layout;
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (partners ||
            job_find_buffer(&tested->work, layout->buffers[i].name, &state->partners[i]) != WW_OK)
            state->partners[i] = partners ? partners[i] : SIZE_MAX;
    if (state->oracle && state->oracle->run.is_running)
        wide_verification_prepare(state);
    WW_TRY(oracle_run(state));
    if (find_obstacle(state, outcome))
        return WW_OK;
    WW_TRY(outputs_compare(state));
    if (verification_verdict(state) != VERDICT_MISMATCH) {
        WW_TRY(outputs_compare_rewritten(state));
    } else if (state->kind != ORACLE_NONE && state->oracle->run.facts.undefined[0]) {
        outcome_set(outcome, VERDICT_EMPTY, state->oracle->run.facts.undefined);
        return WW_OK;
    }
    verification_conclude(state, "", outcome);
    return outcome->verdict == VERDICT_MISMATCH ? WW_OK : wide_verification_run(state, outcome);
}
