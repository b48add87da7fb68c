/* Finding what a job writes of an array, by starting that array from poison. */
#include "verify/poison.h"

#include "verify/comparison.h"

#include <math.h>

/* Both make finite floats, since a NaN would go through a sum unchanged and so seem unwritten. */
enum { POISON_BYTE = 0xc3, OTHER_POISON_BYTE = 0x43 };

static bool pointer_may_write(const parameter *pointer)
{
    return !pointer->is_const &&
           (pointer->is_written || pointer->is_passed_on || !pointer->is_read);
}

static bool pointer_may_read(const parameter *pointer)
{
    return pointer->is_read || pointer->is_passed_on || !pointer->is_written;
}

static bool has_pointer_that(const job *work, size_t buffer, bool (*holds)(const parameter *))
{
    size_t whole = layout_whole_of(&work->layout, buffer);
    for (size_t launch = 0; launch < work->layout.launch_count; launch++) {
        const kernel_signature *signature = &work->images[launch]->signature;
        for (size_t i = 0; i < signature->slot_count; i++) {
            const parameter *slot = &signature->slots[i];
            if (slot->is_pointer && holds(slot) &&
                launch_buffer_of(&work->layout.launches[launch], slot) == whole)
                return true;
        }
    }
    return false;
}

bool job_may_read(const job *work, size_t buffer)
{
    return layout_is_swapped(&work->layout, layout_whole_of(&work->layout, buffer)) ||
           has_pointer_that(work, buffer, pointer_may_read);
}

/* Random contents are poison already, and another program's capture is run on varied data. */
bool poison_could_show(const loaded_job *kernel, const job *work, size_t buffer)
{
    return work->layout.buffers[buffer].field_count == 0 &&
           !fill_is_random(&kernel->bound->sources[buffer].pattern) &&
           !layout_is_from_other_program(&work->layout, buffer) &&
           !work->layout.buffers[buffer].holds_addresses &&
           !layout_is_swapped(&work->layout, layout_whole_of(&work->layout, buffer)) &&
           has_pointer_that(work, buffer, pointer_may_write);
}

void poison_write(const trial *finished, size_t buffer, const shared_memory *inputs)
{
    array_view output = trial_output(finished, buffer);
    size_t size = element_info(output.type)->size_bytes;
    char *data = inputs->data + finished->work->layout.buffers[buffer].offset_bytes;
    bool is_bool = output.type == WW_TYPE_BOOL;
    memset(data, is_bool ? true : POISON_BYTE, output.count * size);
    for (size_t i = 0; i < output.count; i++)
        if (elements_are_same(output.type, data, i, output.data, i))
            memset(data + i * size, is_bool ? false : OTHER_POISON_BYTE, size);
}

/* Atomics in another order change an output a little. */
static bool is_much_the_same(array_view first, array_view second, const bool *is_skipped)
{
    comparison compared;
    comparison_scope scope = {.is_skipped = is_skipped, .is_lenient = true};
    bool is_same =
        compare_arrays(first, second, scope, (tolerance){NAN, NAN}, &compared) == WW_OK &&
        !comparison_has_plain_error(&compared);
    comparison_free(&compared);
    return is_same;
}

/* Whether the poison made no difference but in the elements that kept it. */
static bool had_no_effect(const trial *usual, const trial *poisoned, size_t buffer,
                          const bool *keeps_poison)
{
    const job_layout *layout = &usual->work->layout;
    array_view before = buffer_view(&layout->buffers[buffer], usual->work->inputs);
    array_view output = trial_output(usual, buffer);
    for (size_t i = 0; i < output.count; i++)
        if (keeps_poison[i] && !elements_are_same(output.type, output.data, i, before.data, i))
            return false;
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (layout->buffers[i].field_count == 0 &&
            !is_much_the_same(trial_output(poisoned, i), trial_output(usual, i),
                              i == buffer ? keeps_poison : NULL))
            return false;
    return true;
}

static ww_status run_poisoned(const job_build *base, size_t buffer, rerun *again,
                              bool *keeps_poison)
{
    WW_TRY(rerun_prepare(base, again));
    WW_TRY(rerun_copy_inputs(again, NULL));
    poison_write(&base->run, buffer, &again->inputs);
    WW_TRY(rerun_launch_briefly(again, base));
    mark_unchanged_elements(buffer_view(&base->work.layout.buffers[buffer], &again->inputs),
                            trial_output(&again->build->run, buffer), keeps_poison);
    return WW_OK;
}

poison_outcome poison_try(const job_build *base, size_t buffer)
{
    size_t count = base->work.layout.buffers[buffer].count;
    poison_outcome outcome = {.was_tried = true};
    rerun again = {0};
    bool *marks = calloc(count + 1, sizeof *marks);
    if (marks && run_poisoned(base, buffer, &again, marks) == WW_OK &&
        had_no_effect(&base->run, &again.build->run, buffer, marks))
        outcome.is_written = marks;
    else
        free(marks);
    for (size_t i = 0; outcome.is_written && i < count; i++) {
        outcome.is_written[i] = !outcome.is_written[i];
        outcome.written_count += outcome.is_written[i];
    }
    rerun_free(&again);
    return outcome;
}
