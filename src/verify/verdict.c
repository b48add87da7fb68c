/* From the outcomes of the comparisons to verdicts, messages and notes. */
#include "verify/verdict.h"

const char *verdict_name(verdict named)
{
    static const char *const names[] = {[VERDICT_UNCHECKED] = "unchecked",
                                        [VERDICT_MATCH] = "match",
                                        [VERDICT_ROUNDING] = "rounding",
                                        [VERDICT_EMPTY] = "unchecked",
                                        [VERDICT_MISMATCH] = "mismatch"};
    return names[named];
}

void outcome_set(verification_outcome *outcome, verdict given, const char *reason)
{
    outcome_free(outcome);
    outcome->verdict = given;
    text_add(&outcome->reason, reason);
}

void outcome_withhold_pass(verification_outcome *outcome)
{
    if (outcome->verdict == VERDICT_MATCH || outcome->verdict == VERDICT_ROUNDING)
        outcome_set(outcome, VERDICT_EMPTY,
                    "the outputs agree, but the kernel has a bug that can change them");
}

json_t *outcome_describe(const verification_outcome *outcome)
{
    const char *reason = outcome->reason.size > 0 ? outcome->reason.data : NULL;
    json_t *described =
        json_pack("{s:s, s:s?, s:o, s:[]}", "verdict", verdict_name(outcome->verdict), "against",
                  outcome->against, "reason", result_string(reason), "outputs");
    if (outcome->verdict == VERDICT_EMPTY)
        result_set(described, "is_empty", json_true());
    json_object_update(described, outcome->details);
    return described;
}

void outcome_report(const verification_outcome *outcome, command_context *context)
{
    result_set(context->result, "check", outcome_describe(outcome));
    context->has_mismatch = outcome->verdict == VERDICT_MISMATCH;
}

void outcome_free(verification_outcome *outcome)
{
    text_free(&outcome->reason);
    json_decref(outcome->details);
    *outcome = (verification_outcome){0};
}

static verdict verdict_of(const output_outcome *outcome)
{
    if (outcome->is_misshapen || outcome->stale == STALE_MISSING)
        return VERDICT_MISMATCH;
    if (outcome->stale == STALE_UNPROVEN)
        return VERDICT_EMPTY;
    if (!outcome->is_compared || outcome->stale == STALE_UNTOUCHED)
        return VERDICT_UNCHECKED;
    bool differs = outcome->compared.differing_count > 0;
    if (differs && outcome->is_untyped)
        return VERDICT_EMPTY;
    if (differs && (outcome->is_unsteady || !comparison_is_rounding(&outcome->compared)))
        return VERDICT_MISMATCH;
    if (outcome->is_all_nan)
        return VERDICT_EMPTY;
    return differs ? VERDICT_ROUNDING : VERDICT_MATCH;
}

verdict verification_verdict(const verification *state)
{
    verdict worst = VERDICT_UNCHECKED;
    for (size_t i = 0; i < state->work->layout.buffer_count; i++)
        if (verdict_of(&state->outcomes[i]) > worst)
            worst = verdict_of(&state->outcomes[i]);
    return worst;
}

static void describe_unwritten(const verification *state, size_t buffer, json_t *described,
                               text *message)
{
    const output_outcome *outcome = &state->outcomes[buffer];
    const job_buffer *output = &state->tested->work.layout.buffers[state->partners[buffer]];
    result_set(described, "unwritten", json_integer((json_int_t)outcome->unwritten_count));
    text_printf(message,
                "%s[%zu] is never written, and is right only because `%s` held the "
                "answer already; so it is with %zu of %zu elements%s",
                output->name, outcome->first_unwritten, output->name, outcome->unwritten_count,
                output->count,
                outcome->stale == STALE_MISSING
                    ? ""
                    : ". If they are meant to stay, give other values in the rest");
}

static void describe_difference(const verification *state, size_t buffer, json_t *described,
                                text *message)
{
    const output_outcome *outcome = &state->outcomes[buffer];
    const comparison *compared = &outcome->compared;
    const char *name = state->work->layout.buffers[buffer].name;
    any_element folded[2];
    array_view got = verification_view(state, &state->tested->run, true, buffer, &folded[0]);
    array_view expected = verification_expected(state, buffer, &folded[1]);
    if (outcome->is_misshapen) {
        text_printf(message,
                    "%s is %s[%zu], expected %s[%zu]; partial results can be compared "
                    "with --fold %s=sum",
                    name, element_info(got.type)->name, got.count,
                    element_info(expected.type)->name, expected.count, name);
        return;
    }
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
    if (is_rounding)
        text_printf(
            message, "%s: %zu of %zu differ, by up to %.2g; %s", name, compared->differing_count,
            compared->compared_count, compared->largest_error,
            outcome->is_reference_inexact
                ? "that is the reference's own rounding, and goes when it computes in double"
                : "they move alike when only the rounding changes");
    else if (state->rules.outputs[buffer].how != FOLD_NONE)
        text_printf(message, "%s folds to %s, expected %s", name, shown[0], shown[1]);
    else
        text_printf(message, "%s[%zu] is %s, expected %s; %zu of %zu differ", name, index, shown[0],
                    shown[1], compared->differing_count, compared->compared_count);
    if (outcome->is_unsteady)
        text_add(message, "; two runs differ too, so there is a race or the order is not fixed");
}

static bool holds_infinity(const verification *state, size_t buffer)
{
    any_element folded;
    array_view got = verification_view(state, &state->tested->run, true, buffer, &folded);
    for (size_t i = 0; i < got.count; i++)
        if (isinf(array_value(got, i)))
            return true;
    return false;
}

static json_t *describe_outcome(const verification *state, size_t buffer, text *message)
{
    const output_outcome *outcome = &state->outcomes[buffer];
    const comparison *compared = &outcome->compared;
    json_t *described = json_pack("{s:o, s:s, s:I, s:I, s:I, s:o}", "name",
                                  result_string(state->work->layout.buffers[buffer].name),
                                  "verdict", verdict_name(verdict_of(outcome)), "compared",
                                  (json_int_t)compared->compared_count, "identical",
                                  (json_int_t)compared->identical_count, "differing",
                                  (json_int_t)compared->differing_count, "largest_error",
                                  result_figure(compared->largest_error));
    if (outcome->stale >= STALE_UNPROVEN)
        describe_unwritten(state, buffer, described, message);
    else if (compared->differing_count > 0 && outcome->is_untyped)
        text_printf(
            message,
            "%zu bytes of `%s` differ. No parameter gives their type, so rounding cannot be "
            "told from an error",
            compared->differing_count, state->work->layout.buffers[buffer].name);
    else if (compared->differing_count > 0 || outcome->is_misshapen)
        describe_difference(state, buffer, described, message);
    else if (outcome->is_all_nan)
        text_printf(message,
                    "`%s` is all %s on both sides, which proves nothing: give inputs "
                    "in the kernel's range, or --ignore it",
                    state->work->layout.buffers[buffer].name,
                    holds_infinity(state, buffer) ? "infinite or NaN" : "NaN");
    return described;
}

static void note_limits(const verification *state, size_t buffer)
{
    const char *name = state->work->layout.buffers[buffer].name;
    const output_outcome *outcome = &state->outcomes[buffer];
    const comparison *compared = &outcome->compared;
    finding_list *findings = &state->context->findings;
    if (state->clock_masks[buffer])
        findings_note(findings, "`%s` depends on clock(), so %s not compared", name,
                      outcome->is_compared ? "part of it was" : "it was");
    else if (!outcome->is_compared && verification_was_written(state, buffer) &&
             !state->rules.outputs[buffer].is_ignored)
        findings_note(findings, "`%s` was written, but there is nothing to compare it with", name);
    if (state->partners[buffer] == SIZE_MAX && state->kind != ORACLE_NONE &&
        state->oracle->run.facts.buffers[buffer].was_changed)
        findings_note(
            findings,
            "`%s` was not compared with %s, which has no array of that name or in that place", name,
            state->tested->work.images[0]->signature.name);
    if (outcome->stale == STALE_UNTOUCHED)
        findings_note(findings,
                      "`%s` held the answer already and is never written, so it was not compared",
                      name);
    if (verdict_of(outcome) == VERDICT_MISMATCH && compared->may_be_rounding &&
        compared->differing_count > 0 && compared->largest_error < 1e-2 * compared->inexact_size)
        findings_note(
            findings,
            "`%s` is off by only %.1g of its size. A long sum in float drifts that far: if one "
            "side has one, accumulate it in double, or set --rtol",
            name, compared->largest_error / compared->inexact_size);
}

static const char *against(const verification *state, size_t buffer)
{
    if (state->rules.outputs[buffer].expected_data)
        return "expect";
    static const char *const names[] = {
        [ORACLE_CPU] = "cpu", [ORACLE_REFERENCE] = "reference", [ORACLE_BASELINE] = "baseline"};
    return names[state->kind];
}

/* The first of the worst outputs gives the whole its verdict and reason. */
static json_t *conclude_output(const verification *state, size_t buffer, const char *values,
                               verification_outcome *concluded)
{
    text message = {0};
    if (*values)
        text_printf(&message, "with %s, ", values);
    size_t prefix_bytes = message.size;
    json_t *described = describe_outcome(state, buffer, &message);
    const char *reason = message.size > prefix_bytes ? message.data : "";
    if (*reason)
        result_set(described, "message", result_string(reason));
    verdict own = verdict_of(&state->outcomes[buffer]);
    if (own > concluded->verdict) {
        outcome_set(concluded, own, reason);
        concluded->against = own == VERDICT_EMPTY ? NULL : against(state, buffer);
    }
    text_free(&message);
    return described;
}

void verification_conclude(const verification *state, const char *values,
                           verification_outcome *concluded)
{
    outcome_set(concluded, VERDICT_UNCHECKED, "there is no output to compare");
    json_t *outputs = json_array();
    bool has_untouched_output = false;
    for (size_t i = 0; i < state->work->layout.buffer_count; i++) {
        has_untouched_output |= state->outcomes[i].stale == STALE_UNTOUCHED;
        if (state->work->layout.buffers[i].field_count == 0 && !state->is_widened)
            note_limits(state, i);
        if (verdict_of(&state->outcomes[i]) != VERDICT_UNCHECKED)
            json_array_append_new(outputs, conclude_output(state, i, values, concluded));
    }
    if (concluded->verdict == VERDICT_UNCHECKED && has_untouched_output)
        outcome_set(concluded, VERDICT_EMPTY,
                    "the kernel writes nothing, and the outputs held the answer already");
    json_t *described = concluded->details = json_pack("{s:o}", "outputs", outputs);
    if (state->kind == ORACLE_REFERENCE)
        result_set(described, "reference", result_string(state->rules.reference));
    if (state->kind == ORACLE_CPU) {
        uint64_t blocks = shape_blocks(&state->tested->work.layout.launches[0].shape);
        uint64_t limit = state->oracle->block_limit;
        result_set(described, "blocks_checked", json_integer((json_int_t)(limit ? limit : blocks)));
        result_set(described, "blocks", json_integer((json_int_t)blocks));
    }
}
