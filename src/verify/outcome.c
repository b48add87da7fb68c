/* What a verification concludes. */
#include "verify/outcome.h"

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
