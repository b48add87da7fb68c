/* Comparing each output with what it should be, and giving the verdict. */
#include "workflow/verify.h"

#include <string.h>

typedef enum verdict {
    VERDICT_UNCHECKED,
    VERDICT_MATCH,
    VERDICT_ROUNDING,
    VERDICT_MISMATCH
} verdict;

static const char *const verdict_names[] = {"unchecked", "match", "rounding", "mismatch"};

ww_status verification_create(workbench *bench, const subject *checked, verification **created)
{
    verification *check = calloc(1, sizeof *check);
    if (!check)
        return FAIL_MEMORY();
    check->bench = bench;
    check->checked = checked;
    ww_status status = check_rules_read(checked, &check->rules);
    if (status != WW_OK) {
        verification_free(check);
        return status;
    }
    if (check->rules.is_skipped)
        text_add(&check->reason, "--no-check was given");
    else if (check->rules.reference)
        check->kind = ORACLE_REFERENCE;
    else if (!check->rules.has_expectations && !bench->device.device.is_host)
        check->kind = ORACLE_CPU;
    else if (!check->rules.has_expectations)
        text_add(&check->reason,
                 "the CPU cannot be its own reference; use --reference or --expect");
    *created = check;
    return WW_OK;
}

void verification_free(verification *freed)
{
    if (!freed)
        return;
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        comparison_free(&freed->outcomes[i].compared);
        free(freed->clock_masks[i]);
    }
    side_free(freed->oracle);
    check_rules_free(&freed->rules);
    text_free(&freed->reason);
    text_free(&freed->guesses);
    free(freed);
}

/* A reference answers only for the arrays that it is allowed to write. */
static bool oracle_covers(const verification *check, size_t buffer)
{
    if (check->kind != ORACLE_REFERENCE)
        return check->kind == ORACLE_CPU;
    const job *work = &check->oracle->work;
    for (size_t i = 0; i < work->image->signature.parameter_count; i++) {
        const parameter *taken = &work->image->signature.parameters[i];
        if (taken->is_pointer && !taken->is_const &&
            layout_buffer_of(&work->layout, taken) == buffer)
            return true;
    }
    return false;
}

static bool is_comparable(const verification *check, size_t buffer)
{
    const output_rule *rule = &check->rules.outputs[buffer];
    if (check->clock_masks[buffer] && rule->how != FOLD_NONE)
        return false;
    if (rule->is_ignored || rule->expected_data)
        return !rule->is_ignored;
    return oracle_covers(check, buffer) && (check->tested->run.facts.buffers[buffer].was_changed ||
                                            check->oracle->run.facts.buffers[buffer].was_changed);
}

static array_view expected_view(const verification *check, size_t buffer, any_element *storage)
{
    const output_rule *rule = &check->rules.outputs[buffer];
    if (rule->expected_data)
        return fold_array(rule->expected, rule->how, storage);
    return check_rules_view(&check->rules, &check->oracle->run, buffer, storage);
}

/* Leaves out what depends on the clock, and what a sample of blocks did not write. *is_skipped is
 * NULL for nothing; the caller frees it. */
static ww_status find_skipped(const verification *check, size_t buffer, bool **is_skipped)
{
    const job *work = &check->checked->work;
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

static ww_status compare_output(verification *check, size_t buffer)
{
    bool *is_skipped;
    WW_TRY(find_skipped(check, buffer, &is_skipped));
    any_element folded[2];
    output_outcome *outcome = &check->outcomes[buffer];
    ww_status status =
        compare_arrays(check_rules_view(&check->rules, &check->tested->run, buffer, &folded[0]),
                       expected_view(check, buffer, &folded[1]), is_skipped, check->rules.allowed,
                       &outcome->compared);
    outcome->is_compared = !is_skipped || outcome->compared.compared_count > 0;
    free(is_skipped);
    return status;
}

static ww_status compare_outputs(verification *check, bool *has_differences)
{
    *has_differences = false;
    for (size_t i = 0; i < check->checked->work.layout.buffer_count; i++) {
        output_outcome *outcome = &check->outcomes[i];
        comparison_free(&outcome->compared);
        *outcome = (output_outcome){0};
        if (is_comparable(check, i))
            WW_TRY(compare_output(check, i));
        *has_differences |= outcome->compared.differing_count > 0;
    }
    return WW_OK;
}

static verdict verdict_of(const output_outcome *outcome)
{
    if (!outcome->is_compared)
        return VERDICT_UNCHECKED;
    if (outcome->compared.differing_count == 0)
        return VERDICT_MATCH;
    bool is_rounding = !outcome->is_unsteady && comparison_is_rounding(&outcome->compared);
    return is_rounding ? VERDICT_ROUNDING : VERDICT_MISMATCH;
}

static void describe_difference(const verification *check, size_t buffer, json_t *described)
{
    const output_outcome *outcome = &check->outcomes[buffer];
    const comparison *compared = &outcome->compared;
    const char *name = check->tested->work.layout.buffers[buffer].name;
    any_element folded[2];
    array_view got = check_rules_view(&check->rules, &check->tested->run, buffer, &folded[0]);
    array_view expected = expected_view(check, buffer, &folded[1]);
    bool is_rounding = verdict_of(outcome) == VERDICT_ROUNDING;
    size_t index = is_rounding || outcome->is_unsteady ? compared->first_index
                                                       : comparison_first_unexplained(compared);
    number values[] = {element_get(got.type, got.data, index),
                       element_get(expected.type, expected.data, index)};
    result_set(described, "first",
               json_pack("{s:I, s:o, s:o}", "index", (json_int_t)index, "got",
                         result_datum(got.type, values[0]), "expected",
                         result_datum(got.type, values[1])));

    char shown[2][ELEMENT_TEXT_BYTES];
    element_format(got.type, values[0], shown[0]);
    element_format(got.type, values[1], shown[1]);
    text message = {0};
    if (is_rounding)
        text_printf(&message,
                    "%s: %zu of %zu differ, by up to %.2g; they move alike when only "
                    "the rounding changes",
                    name, compared->differing_count, compared->compared_count,
                    compared->largest_error);
    else if (check->rules.outputs[buffer].how != FOLD_NONE)
        text_printf(&message, "%s folds to %s, expected %s", name, shown[0], shown[1]);
    else
        text_printf(&message, "%s[%zu] is %s, expected %s; %zu of %zu differ", name, index,
                    shown[0], shown[1], compared->differing_count, compared->compared_count);
    if (outcome->is_unsteady)
        text_add(&message, "; two runs differ too, so there is a race or the order is not fixed");
    result_set(described, "message", result_string(text_string(&message)));
    text_free(&message);
}

static json_t *describe_outcome(const verification *check, size_t buffer)
{
    const output_outcome *outcome = &check->outcomes[buffer];
    const comparison *compared = &outcome->compared;
    json_t *described = json_pack("{s:o, s:s, s:I, s:I, s:I, s:o}", "name",
                                  result_string(check->tested->work.layout.buffers[buffer].name),
                                  "verdict", verdict_names[verdict_of(outcome)], "compared",
                                  (json_int_t)compared->compared_count, "identical",
                                  (json_int_t)compared->identical_count, "differing",
                                  (json_int_t)compared->differing_count, "largest_error",
                                  result_figure(compared->largest_error));
    if (compared->differing_count > 0)
        describe_difference(check, buffer, described);
    return described;
}

static void note_limits(const verification *check, size_t buffer)
{
    const char *name = check->tested->work.layout.buffers[buffer].name;
    const output_outcome *outcome = &check->outcomes[buffer];
    const comparison *compared = &outcome->compared;
    json_t *result = check->bench->result;
    if (check->clock_masks[buffer])
        result_note(result, "`%s` depends on clock(), so %s not compared", name,
                    outcome->is_compared ? "part of it was" : "it was");
    else if (!outcome->is_compared && check->tested->run.facts.buffers[buffer].was_changed &&
             !check->rules.outputs[buffer].is_ignored)
        result_note(result, "`%s` was written, but there is nothing to compare it with", name);
    if (compared->swamped_count * 10 > compared->compared_count)
        result_note(
            result,
            "%zu elements of `%s` are over 1%% off, and pass only because its largest values "
            "make the tolerance %.2g: set --atol",
            compared->swamped_count, name, compared->used.atol);
    if (verdict_of(outcome) == VERDICT_MISMATCH && compared->may_be_rounding &&
        compared->largest_error < 1e-2 * compared->root_mean_square)
        result_note(
            result,
            "`%s` is off by only %.1g of its size. A long sum in float drifts that far: if one "
            "side has one, accumulate it in double, or set --rtol",
            name, compared->largest_error / compared->root_mean_square);
}

json_t *describe_unchecked(const char *reason)
{
    return json_pack("{s:s, s:n, s:o, s:[]}", "verdict", verdict_names[VERDICT_UNCHECKED],
                     "against", "reason", result_string(reason), "outputs");
}

static const char *against(const verification *check, size_t buffer)
{
    if (check->rules.outputs[buffer].expected_data)
        return "expect";
    return check->kind == ORACLE_REFERENCE ? "reference" : "cpu";
}

static json_t *describe_check(const verification *check)
{
    json_t *described = describe_unchecked("there is no output to compare");
    verdict worst = VERDICT_UNCHECKED;
    for (size_t i = 0; i < check->tested->work.layout.buffer_count; i++) {
        verdict own = verdict_of(&check->outcomes[i]);
        note_limits(check, i);
        if (own == VERDICT_UNCHECKED)
            continue;
        json_t *outcome = describe_outcome(check, i);
        if (own > worst) {
            worst = own;
            json_t *message = json_object_get(outcome, "message");
            result_set(described, "verdict", json_string(verdict_names[own]));
            result_set(described, "against", json_string(against(check, i)));
            result_set(described, "reason", message ? json_incref(message) : json_null());
        }
        json_array_append_new(json_object_get(described, "outputs"), outcome);
    }
    if (check->kind == ORACLE_CPU) {
        uint64_t blocks = shape_blocks(&check->tested->work.layout.shape);
        uint64_t limit = check->oracle->block_limit;
        result_set(described, "blocks_checked", json_integer((json_int_t)(limit ? limit : blocks)));
        result_set(described, "blocks", json_integer((json_int_t)blocks));
    }
    return described;
}

ww_status verification_judge(verification *check, side *tested)
{
    check->tested = tested;
    workbench_progress(check->bench, "checking the result");
    WW_TRY(oracle_run(check));
    if (check->kind == ORACLE_NONE && !check->rules.has_expectations) {
        result_set(check->bench->result, "check", describe_unchecked(text_string(&check->reason)));
        return WW_OK;
    }
    bool has_differences;
    WW_TRY(compare_outputs(check, &has_differences));
    if (has_differences && tested->work.image->signature.traits.uses_clock &&
        !check->has_probed_clock) {
        evidence_probe_clock(check);
        WW_TRY(compare_outputs(check, &has_differences));
    }
    evidence_probe_rounding(check);
    result_set(check->bench->result, "check", describe_check(check));
    return WW_OK;
}
