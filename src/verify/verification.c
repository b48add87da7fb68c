/* What the steps of a verification ask of its state. */
#include "verify/verification.h"

/* A reference answers only for the arrays that it is allowed to write. */
bool verification_oracle_covers(const verification *state, size_t buffer)
{
    if (state->kind != ORACLE_REFERENCE)
        return state->kind != ORACLE_NONE;
    const job *work = &state->oracle->work;
    for (size_t i = 0; i < work->images[0]->signature.slot_count; i++) {
        const parameter *taken = &work->images[0]->signature.slots[i];
        if (taken->is_pointer && !taken->is_const &&
            launch_buffer_of(&work->layout.launches[0], taken) ==
                layout_whole_of(&work->layout, buffer))
            return true;
    }
    return false;
}

bool verification_was_written(const verification *state, size_t buffer)
{
    size_t partner = state->partners[buffer];
    return partner != SIZE_MAX && state->tested->run.facts.buffers[partner].was_changed;
}

array_view verification_view(const verification *state, const trial *ran, bool is_tested,
                             size_t buffer, any_element *storage)
{
    return fold_array(trial_output(ran, is_tested ? state->partners[buffer] : buffer),
                      state->rules.outputs[buffer].how, storage);
}

array_view verification_expected(const verification *state, size_t buffer, any_element *storage)
{
    const output_rule *rule = &state->rules.outputs[buffer];
    if (rule->expected_data)
        return fold_array(rule->expected, rule->how, storage);
    return verification_view(state, &state->oracle->run, false, buffer, storage);
}
