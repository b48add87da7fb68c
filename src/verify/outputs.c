/* Comparing each output with what it should be. */
#include "verify/outputs.h"

#include "verify/rounding_probes.h"
#include "verify/stale_outputs.h"

static bool is_comparable(const verification *state, size_t buffer)
{
    const output_rule *rule = &state->rules.outputs[buffer];
    if (state->partners[buffer] == SIZE_MAX ||
        state->work->layout.buffers[buffer].field_count > 0 ||
        (state->clock_masks[buffer] && rule->how != FOLD_NONE))
        return false;
    if (rule->is_ignored || rule->expected_data)
        return !rule->is_ignored;
    return verification_oracle_covers(state, buffer) &&
           (verification_was_written(state, buffer) ||
            state->oracle->run.facts.buffers[buffer].was_changed);
}

/* Leaves out what depends on the clock, and what a sample of blocks did not write. *is_skipped is
 * NULL for nothing; the caller frees it. */
static ww_status find_skipped(const verification *state, size_t buffer, bool **is_skipped)
{
    const job *work = state->work;
    const job_buffer *described = &work->layout.buffers[buffer];
    bool is_sample = state->kind == ORACLE_CPU && state->oracle->block_limit > 0;
    *is_skipped = NULL;
    if (!is_sample && !state->clock_masks[buffer])
        return WW_OK;
    *is_skipped = calloc(described->count + 1, sizeof(bool));
    if (!*is_skipped)
        return FAIL_MEMORY();
    if (state->clock_masks[buffer])
        memcpy(*is_skipped, state->clock_masks[buffer], described->count);
    if (is_sample)
        mark_unchanged_elements(buffer_view(described, work->inputs),
                                trial_output(&state->oracle->run, buffer), *is_skipped);
    return WW_OK;
}

static ww_status compare_output(verification *state, size_t buffer)
{
    any_element folded[2];
    array_view got = verification_view(state, &state->tested->run, true, buffer, &folded[0]);
    array_view expected = verification_expected(state, buffer, &folded[1]);
    output_outcome *outcome = &state->outcomes[buffer];
    if (got.type != expected.type || got.count != expected.count) {
        outcome->is_compared = outcome->is_misshapen = true;
        return WW_OK;
    }
    outcome->is_untyped = state->work->layout.buffers[buffer].is_untyped;
    bool *is_skipped;
    WW_TRY(find_skipped(state, buffer, &is_skipped));
    comparison_scope scope = {is_skipped, NULL, state->is_widened,
                              state->tested->run.facts.has_overflowed};
    scope.has_overflowed |= state->kind != ORACLE_NONE && state->oracle->run.facts.has_overflowed;
    if (state->rules.outputs[buffer].how == FOLD_NONE)
        scope.before = buffer_view(&state->work->layout.buffers[buffer], state->work->inputs).data;
    ww_status status =
        compare_arrays(got, expected, scope, state->rules.allowed, &outcome->compared);
    outcome->is_compared = !is_skipped || outcome->compared.compared_count > 0;
    /* What work in place leaves as it is, is part of its result. */
    if (job_may_read(state->work, buffer))
        scope.before = NULL;
    outcome->is_all_nan = outcome->compared.differing_count == 0 && is_all_nan(got, scope);
    free(is_skipped);
    return status;
}

static ww_status compare_outputs(verification *state, bool *has_differences)
{
    *has_differences = false;
    for (size_t i = 0; i < state->work->layout.buffer_count; i++) {
        output_outcome *outcome = &state->outcomes[i];
        comparison_free(&outcome->compared);
        *outcome = (output_outcome){0};
        if (is_comparable(state, i))
            WW_TRY(compare_output(state, i));
        *has_differences |= outcome->compared.differing_count > 0;
    }
    return WW_OK;
}

ww_status outputs_compare(verification *state)
{
    bool has_differences;
    WW_TRY(compare_outputs(state, &has_differences));
    if (has_differences && job_uses_clock(&state->tested->work) && !state->has_probed_clock) {
        probe_clock(state);
        WW_TRY(compare_outputs(state, &has_differences));
    }
    probe_rounding(state);
    return WW_OK;
}

ww_status outputs_compare_rewritten(verification *state)
{
    for (size_t i = 0; i < state->work->layout.buffer_count; i++) {
        WW_TRY(stale_output_probe(state, i));
        if (state->outcomes[i].stale == STALE_REWRITTEN && !state->outcomes[i].is_compared)
            WW_TRY(compare_output(state, i));
    }
    return WW_OK;
}
