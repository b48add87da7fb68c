/* Verifying a kernel's outputs: choosing the oracle, and the steps in their order. */
#include "verify/verify.h"

#include "verify/outputs.h"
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

void verification_free(verification *freed)
{
    if (!freed)
        return;
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        comparison_free(&freed->outcomes[i].compared);
        free(freed->clock_masks[i]);
        free(freed->poisoned[i].is_written);
    }
    for (size_t i = 0; i < WIDE_RANGE_COUNT; i++)
        verification_free(freed->widened[i]);
    for (size_t i = 0; i < PROBE_COUNT; i++)
        rerun_free(&freed->probes[i]);
    rerun_free(&freed->wide_oracle);
    if (freed->kind != ORACLE_BASELINE && !freed->is_widened)
        job_build_free(freed->oracle);
    expectations_free(&freed->rules);
    status_free(&freed->oracle_build);
    text_free(&freed->reason);
    text_free(&freed->guesses);
    free(freed);
}

/* Whether it has its initial value, that is all zeros, and the run left it so. */
static bool stays_zero(const trial *finished, size_t whole)
{
    const job_buffer *buffer = &finished->work->layout.buffers[whole];
    for (size_t i = 0; i <= buffer->field_count; i++)
        if (!buffer[i].keeps_initialiser)
            return false;
    const char *bytes = buffer_view(buffer, finished->work->inputs).data;
    for (size_t i = 0; i < buffer_bytes(buffer); i++)
        if (bytes[i] != 0)
            return false;
    return !finished->facts.buffers[whole].was_changed;
}

bool unset_variable_find(const loaded_job *kernel, const trial *finished, text *reason)
{
    const job *work = finished->work;
    for (size_t launch = 0; !kernel->captured && launch < work->layout.launch_count; launch++) {
        const kernel_signature *signature = &work->images[launch]->signature;
        for (size_t i = 0; i < signature->variable_count; i++) {
            const device_variable *declared = &signature->variables[i];
            size_t index = layout_find_buffer(&work->layout, declared->value.name);
            if (!declared->is_set_by_host || index == SIZE_MAX || !stays_zero(finished, index))
                continue;
            const job_buffer *buffer = &work->layout.buffers[index];
            text_printf(reason,
                        "the kernel reads `%s`, which only host code sets, so its outputs prove "
                        "nothing: give it as %s=...",
                        buffer->name, buffer[buffer->field_count > 0].name);
            return true;
        }
    }
    return false;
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

ww_status verification_judge_once(command_context *context, const variant *tested,
                                  verification_outcome *outcome)
{
    verification *state;
    WW_TRY(verification_create(context, &tested->kernel, NULL, &state));
    verification_prepare(state);
    ww_status status = verification_judge(state, &tested->kernel, tested->built, NULL, outcome);
    verification_free(state);
    return status;
}
