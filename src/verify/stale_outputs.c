/* Outputs that held the answer before the launch, where an element that is never written passes
 * every comparison. */
#include "verify/stale_outputs.h"

#include <math.h>

/* An answer that was computed elsewhere is this near to the kernel's. */
static const double near_share = 0.01;

/* The tested build's view of one output. */
typedef struct output_history {
    const job *work;
    size_t buffer;
    array_view before;
    array_view after;
} output_history;

static bool is_near(array_view first, size_t one, array_view second, size_t other)
{
    if (elements_are_same(first.type, first.data, one, second.data, other))
        return true;
    if (!element_info(first.type)->is_float)
        return false;
    number value = element_get(first.type, first.data, one);
    return fabsl(value - element_get(second.type, second.data, other)) <= near_share * fabsl(value);
}

/* Whether the marked elements hold `source`, or with a stride of 0 its element `first` throughout,
 * while some result is not that. Then the array was prepared for them to stay as they are. */
static bool rests_on(const output_history *output, const bool *marks, array_view source,
                     size_t first, size_t stride)
{
    bool has_other_result = false;
    for (size_t i = 0; i < output->before.count; i++) {
        size_t place = first + i * stride;
        if (marks[i] && !elements_are_same(source.type, output->before.data, i, source.data, place))
            return false;
        has_other_result = has_other_result || !is_near(output->after, i, source, place);
    }
    return has_other_result;
}

static size_t count_marks(const bool *marks, size_t count, size_t *first)
{
    size_t marked_count = 0;
    for (size_t i = 0; i < count; i++)
        if (marks[i] && marked_count++ == 0)
            *first = i;
    return marked_count;
}

/* A background is zeros, ones, a value that several elements share, or another array again. */
static bool is_background(const output_history *output, const bool *marks)
{
    array_view before = output->before;
    size_t first = 0;
    size_t count = count_marks(marks, before.count, &first);
    if (count == 0)
        return true;
    number value = element_get(before.type, before.data, first);
    if ((count > 1 || value == 0 || value == 1) && rests_on(output, marks, before, first, 0))
        return true;
    for (size_t i = 0; i < output->work->layout.buffer_count; i++) {
        array_view other = buffer_view(&output->work->layout.buffers[i], output->work->inputs);
        if (i != output->buffer && other.type == before.type && other.count == before.count &&
            rests_on(output, marks, other, 0, 1))
            return true;
    }
    return false;
}

static bool is_one_value(array_view array)
{
    for (size_t i = 1; i < array.count; i++)
        if (!elements_are_same(array.type, array.data, i, array.data, 0))
            return false;
    return true;
}

/* Whether most of what is written was there already. */
static bool held_the_answer(const output_history *output, const poison_outcome *tested)
{
    size_t held_count = 0;
    for (size_t i = 0; i < output->before.count; i++)
        held_count += tested->is_written[i] && is_near(output->before, i, output->after, i);
    return tested->written_count == 0 || 2 * held_count > tested->written_count;
}

/* NULL where nothing says which elements are to be written. */
static const bool *written_by_oracle(verification *state, size_t buffer, size_t count)
{
    if (state->kind == ORACLE_CPU || !verification_oracle_covers(state, buffer) ||
        state->work->layout.buffers[buffer].count != count)
        return NULL;
    poison_outcome *known = &state->poisoned[buffer];
    if (!known->was_tried)
        *known = poison_try(state->oracle, buffer);
    return known->is_written;
}

/* `is_missing` has room for a mark for each element. */
static staleness judge_unwritten(verification *state, size_t buffer, const output_history *output,
                                 const poison_outcome *tested, bool *is_missing)
{
    size_t count = output->before.count;
    if (tested->written_count == count)
        return STALE_REWRITTEN;
    staleness innocent = tested->written_count > 0 ? STALE_REWRITTEN : STALE_NOT;
    const bool *is_wanted = written_by_oracle(state, buffer, count);
    bool is_expected = state->rules.outputs[buffer].expected_data != NULL;
    if (!is_wanted && (!is_expected || !held_the_answer(output, tested)))
        return innocent;
    /* Work in place may well leave everything as it is. */
    if (!is_wanted && tested->written_count == 0 && job_may_read(output->work, output->buffer))
        return innocent;
    for (size_t i = 0; i < count; i++)
        is_missing[i] = !tested->is_written[i] && (!is_wanted || is_wanted[i]);
    if (is_background(output, is_missing))
        return innocent;
    output_outcome *outcome = &state->outcomes[buffer];
    outcome->unwritten_count = count_marks(is_missing, count, &outcome->first_unwritten);
    if (tested->written_count == 0 && is_one_value(output->before)) {
        bool may_be_flags =
            count == 1 || element_get(output->before.type, output->before.data, 0) == 0;
        return may_be_flags ? STALE_UNTOUCHED : STALE_UNPROVEN;
    }
    /* Expected values do not say which elements are the kernel's to write, as in a scatter. But a
     * kernel that stops short of the end has too small a grid or too tight a guard. */
    bool stops_short = outcome->first_unwritten + outcome->unwritten_count == count;
    return is_wanted || stops_short ? STALE_MISSING : STALE_UNPROVEN;
}

static bool needs_probe(const verification *state, size_t buffer)
{
    const output_rule *rule = &state->rules.outputs[buffer];
    size_t own = state->partners[buffer];
    return own != SIZE_MAX && !rule->is_ignored && !state->clock_masks[buffer] &&
           !state->outcomes[buffer].is_all_nan &&
           (rule->expected_data || verification_oracle_covers(state, buffer)) &&
           !fill_is_random(&state->kernel->bound->sources[buffer].pattern) &&
           poison_could_show(state->tested_kernel, &state->tested->work, own);
}

ww_status stale_output_probe(verification *state, size_t buffer)
{
    if (!needs_probe(state, buffer))
        return WW_OK;
    const job_build *tested = state->tested;
    size_t own = state->partners[buffer];
    output_history output = {&tested->work, own,
                             buffer_view(&tested->work.layout.buffers[own], tested->work.inputs),
                             trial_output(&tested->run, own)};
    bool *marks = calloc(output.before.count + 1, sizeof *marks);
    if (!marks)
        return FAIL_MEMORY();
    mark_unchanged_elements(output.before, output.after, marks);
    poison_outcome poisoned = {0};
    if (!is_background(&output, marks))
        poisoned = poison_try(tested, own);
    if (poisoned.is_written)
        state->outcomes[buffer].stale = judge_unwritten(state, buffer, &output, &poisoned, marks);
    free(poisoned.is_written);
    free(marks);
    return WW_OK;
}
