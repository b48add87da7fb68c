/* Comparing each output with what it should be. */
#include "verify/verify.h"

#include "verify/unset_variables.h"

#include <string.h>

ww_status verification_create(command_context *context, const loaded_job *checked,
                              job_build *baseline, verification **created)
{
    verification *check = calloc(1, sizeof *check);
    if (!check)
        return FAIL_MEMORY();
    check->context = context;
    check->checked = checked;
    check->work = &checked->work;
    ww_status status = expectations_read(checked, &check->rules);
    expectations_note_tables(checked, &check->rules, &context->findings);
    if (status != WW_OK) {
        verification_free(check);
        return status;
    }
    if (check->rules.is_skipped)
        text_add(&check->reason, "--no-check was given");
    else if (check->rules.reference)
        check->kind = ORACLE_REFERENCE;
    else if (!check->rules.has_expectations && baseline)
        check->kind = ORACLE_BASELINE;
    else if (!check->rules.has_expectations && checked->is_compiled)
        text_add(&check->reason, "the CPU cannot run compiled code; use --expect");
    else if (!check->rules.has_expectations && !context->device.device.is_host)
        check->kind = ORACLE_CPU;
    else if (!check->rules.has_expectations)
        text_add(&check->reason,
                 "the CPU cannot be its own reference; use --reference or --expect");
    if (check->kind == ORACLE_BASELINE)
        check->oracle = baseline;
    *created = check;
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
    text_free(&freed->reason);
    text_free(&freed->guesses);
    free(freed);
}

/* A reference answers only for the arrays that it is allowed to write. */
bool verification_oracle_covers(const verification *check, size_t buffer)
{
    if (check->kind != ORACLE_REFERENCE)
        return check->kind != ORACLE_NONE;
    const job *work = &check->oracle->work;
    for (size_t i = 0; i < work->images[0]->signature.slot_count; i++) {
        const parameter *taken = &work->images[0]->signature.slots[i];
        if (taken->is_pointer && !taken->is_const &&
            launch_buffer_of(&work->layout.launches[0], taken) ==
                layout_whole_of(&work->layout, buffer))
            return true;
    }
    return false;
}

bool verification_was_written(const verification *check, size_t buffer)
{
    size_t partner = check->partners[buffer];
    return partner != SIZE_MAX && check->tested->run.facts.buffers[partner].was_changed;
}

array_view verification_view(const verification *check, const trial *ran, bool is_tested,
                             size_t buffer, any_element *storage)
{
    return fold_array(trial_output(ran, is_tested ? check->partners[buffer] : buffer),
                      check->rules.outputs[buffer].how, storage);
}

static bool is_comparable(const verification *check, size_t buffer)
{
    const output_rule *rule = &check->rules.outputs[buffer];
    if (check->partners[buffer] == SIZE_MAX ||
        check->work->layout.buffers[buffer].field_count > 0 ||
        (check->clock_masks[buffer] && rule->how != FOLD_NONE))
        return false;
    if (rule->is_ignored || rule->expected_data)
        return !rule->is_ignored;
    return verification_oracle_covers(check, buffer) &&
           (verification_was_written(check, buffer) ||
            check->oracle->run.facts.buffers[buffer].was_changed);
}

array_view verification_expected(const verification *check, size_t buffer, any_element *storage)
{
    const output_rule *rule = &check->rules.outputs[buffer];
    if (rule->expected_data)
        return fold_array(rule->expected, rule->how, storage);
    return verification_view(check, &check->oracle->run, false, buffer, storage);
}

/* Leaves out what depends on the clock, and what a sample of blocks did not write. *is_skipped is
 * NULL for nothing; the caller frees it. */
static ww_status find_skipped(const verification *check, size_t buffer, bool **is_skipped)
{
    const job *work = check->work;
    const job_buffer *described = &work->layout.buffers[buffer];
    bool is_sample = check->kind == ORACLE_CPU && check->oracle->block_limit > 0;
    *is_skipped = NULL;
    if (!is_sample && !check->clock_masks[buffer])
        return WW_OK;
    *is_skipped = calloc(described->count + 1, sizeof(bool));
    if (!*is_skipped)
        return FAIL_MEMORY();
    if (check->clock_masks[buffer])
        memcpy(*is_skipped, check->clock_masks[buffer], described->count);
    if (is_sample)
        mark_unchanged_elements(buffer_view(described, work->inputs),
                                trial_output(&check->oracle->run, buffer), *is_skipped);
    return WW_OK;
}

static const void *first_contents(const verification *check, size_t buffer)
{
    if (check->rules.outputs[buffer].how != FOLD_NONE)
        return NULL;
    return buffer_view(&check->work->layout.buffers[buffer], check->work->inputs).data;
}

static bool has_overflowed(const verification *check)
{
    return check->tested->run.facts.has_overflowed ||
           (check->kind != ORACLE_NONE && check->oracle->run.facts.has_overflowed);
}

static ww_status compare_output(verification *check, size_t buffer)
{
    any_element folded[2];
    array_view got = verification_view(check, &check->tested->run, true, buffer, &folded[0]);
    array_view expected = verification_expected(check, buffer, &folded[1]);
    output_outcome *outcome = &check->outcomes[buffer];
    if (got.type != expected.type || got.count != expected.count) {
        outcome->is_compared = outcome->is_misshapen = true;
        return WW_OK;
    }
    bool *is_skipped;
    WW_TRY(find_skipped(check, buffer, &is_skipped));
    comparison_scope scope = {is_skipped, first_contents(check, buffer), check->is_widened,
                              has_overflowed(check)};
    ww_status status =
        compare_arrays(got, expected, scope, check->rules.allowed, &outcome->compared);
    outcome->is_compared = !is_skipped || outcome->compared.compared_count > 0;
    /* What work in place leaves as it is, is part of its result. */
    if (job_may_read(check->work, buffer))
        scope.before = NULL;
    outcome->is_all_nan = outcome->compared.differing_count == 0 && is_all_nan(got, scope);
    free(is_skipped);
    return status;
}

static ww_status compare_outputs(verification *check, bool *has_differences)
{
    *has_differences = false;
    for (size_t i = 0; i < check->work->layout.buffer_count; i++) {
        output_outcome *outcome = &check->outcomes[i];
        comparison_free(&outcome->compared);
        *outcome = (output_outcome){0};
        if (is_comparable(check, i))
            WW_TRY(compare_output(check, i));
        *has_differences |= outcome->compared.differing_count > 0;
    }
    return WW_OK;
}

ww_status verification_compare(verification *check)
{
    bool has_differences;
    WW_TRY(compare_outputs(check, &has_differences));
    if (has_differences && job_uses_clock(&check->tested->work) && !check->has_probed_clock) {
        probe_clock(check);
        WW_TRY(compare_outputs(check, &has_differences));
    }
    probe_rounding(check);
    return WW_OK;
}

/* An output that neither side changed is one after all, if the kernel writes it from poison. */
static ww_status compare_rewritten_outputs(verification *check)
{
    WW_TRY(stale_outputs_probe(check));
    for (size_t i = 0; i < check->work->layout.buffer_count; i++)
        if (check->outcomes[i].stale == STALE_REWRITTEN && !check->outcomes[i].is_compared)
            WW_TRY(compare_output(check, i));
    return WW_OK;
}

/* Sets the outcome of runs that no comparison could say anything about. */
static bool find_obstacle(const verification *check, verification_outcome *outcome)
{
    if (check->tested->run.facts.undefined[0] && !check->rules.is_skipped)
        outcome_set(outcome, VERDICT_EMPTY, check->tested->run.facts.undefined);
    else if (check->kind == ORACLE_NONE && !check->rules.has_expectations)
        outcome_set(outcome, VERDICT_UNCHECKED, text_string(&check->reason));
    else if (unset_variable_find(check->tested_kernel, &check->tested->run, &outcome->reason) ||
             (check->kind == ORACLE_BASELINE &&
              unset_variable_find(check->checked, &check->oracle->run, &outcome->reason)))
        outcome->verdict = VERDICT_EMPTY;
    else
        return false;
    return true;
}

ww_status verification_judge(verification *check, const loaded_job *kernel, job_build *tested,
                             const size_t *partners, verification_outcome *outcome)
{
    check->tested_kernel = kernel;
    check->tested = tested;
    const job_layout *layout = &check->work->layout;
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (partners ||
            job_find_buffer(&tested->work, layout->buffers[i].name, &check->partners[i]) != WW_OK)
            check->partners[i] = partners ? partners[i] : SIZE_MAX;
    if (check->oracle && check->oracle->run.is_running)
        wide_check_prepare(check);
    WW_TRY(oracle_run(check));
    if (find_obstacle(check, outcome))
        return WW_OK;
    WW_TRY(verification_compare(check));
    if (verification_verdict(check) != VERDICT_MISMATCH) {
        WW_TRY(compare_rewritten_outputs(check));
    } else if (check->kind != ORACLE_NONE && check->oracle->run.facts.undefined[0]) {
        outcome_set(outcome, VERDICT_EMPTY, check->oracle->run.facts.undefined);
        return WW_OK;
    }
    verification_conclude(check, "", outcome);
    return outcome->verdict == VERDICT_MISMATCH ? WW_OK : wide_check_run(check, outcome);
}

ww_status legacy_verification_judge(verification *check, const loaded_job *kernel,
                                    job_build *tested, const size_t *partners, json_t **described)
{
    verification_outcome outcome = {0};
    ww_status status = verification_judge(check, kernel, tested, partners, &outcome);
    *described = status == WW_OK ? outcome_describe(&outcome) : NULL;
    outcome_free(&outcome);
    return status;
}
