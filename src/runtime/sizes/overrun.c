/* Whether a kernel leaves an array because of a guess: of its length, or of indices into it. */
#include "runtime/sizes/study.h"

#include <string.h>

static bool is_plain(const size_study *study, size_t array)
{
    const reach_array *asked = &study->launch.arrays[array];
    const parameter *pointer = asked->pointer;
    bool is_unused = !pointer->is_read && !pointer->is_written && !pointer->is_passed_on &&
                     !strchr(pointer->name, '.');
    return is_unused ||
           pointer_stays_below(study->signature, pointer, study->launch.parameters, asked->length);
}

static bool has_guessed_indices(const size_study *study)
{
    for (size_t i = 0; i < study->launch.array_count; i++)
        if (study->holds_indices[i])
            return true;
    return false;
}

/* Whether a guess could be why the kernel leaves the array. */
static bool is_in_doubt(const size_study *study, size_t array)
{
    return !is_plain(study, array) &&
           (!study->has_length[array] ||
            (has_guessed_indices(study) && study->launch.arrays[array].length < study->count));
}

static const parameter *find_row_length(const size_study *study, const array_reach *reach)
{
    size_t step = reach->with_more_blocks - reach->in_grid;
    if (step <= 1 || step % shape_block_threads(&study->launch.shape) == 0)
        return NULL;
    for (size_t i = 0; i < study->signature->slot_count; i++)
        if (integer_argument(&study->signature->slots[i], study->launch.parameters) == step)
            return &study->signature->slots[i];
    return NULL;
}

size_glance size_take_glance(size_study *study)
{
    size_glance seen = {0};
    bool has_doubt = false;
    for (size_t i = 0; i < study->launch.array_count; i++)
        has_doubt |= is_in_doubt(study, i);
    reach_answer answer;
    if (!has_doubt || !size_study_watch(study, &study->launch, REACH_GLANCE, &answer))
        return seen;
    for (size_t i = 0; i < study->launch.array_count; i++) {
        const array_reach *reach = &answer.arrays[i];
        size_t end = study->has_grid ? reach->in_grid : reach->with_more_blocks;
        seen.has_overrun |= is_in_doubt(study, i) && end > study->launch.arrays[i].length;
        seen.has_untouched_array |= is_in_doubt(study, i) && end == 0;
        if (!seen.row_length && !study->has_grid)
            seen.row_length = find_row_length(study, reach);
    }
    return seen;
}

/* Whether integers below `limit` take the kernel to the array's very end. */
static bool indices_span(size_study *study, size_t array, size_t limit)
{
    reach_launch launch = study->launch;
    for (size_t i = 0; i < launch.array_count; i++)
        if (study->holds_indices[i])
            launch.arrays[i].values.first = (number)limit - 1;
    reach_answer answer;
    return limit > 0 && limit < study->count &&
           size_study_watch(study, &launch, REACH_EXTENTS, &answer) &&
           answer.arrays[array].in_grid == launch.arrays[array].length;
}

/* The array's length, or its number of rows; 0 if guessed integers do not index it. */
static size_t find_index_limit(size_study *study, size_t array)
{
    size_t length = study->launch.arrays[array].length;
    if (indices_span(study, array, length))
        return length;
    for (size_t i = 0; i < study->signature->slot_count; i++) {
        number width = integer_argument(&study->signature->slots[i], study->launch.parameters);
        if (width > 1 && length % (size_t)width == 0 &&
            indices_span(study, array, length / (size_t)width))
            return length / (size_t)width;
    }
    return 0;
}

size_t size_find_index_limit(size_study *study, const reach_answer *reach)
{
    size_t least = 0;
    for (size_t i = 0; i < study->launch.array_count; i++) {
        if (!study->has_length[i] || !is_in_doubt(study, i) ||
            reach->arrays[i].in_grid <= study->launch.arrays[i].length)
            continue;
        size_t limit = find_index_limit(study, i);
        if (limit > 0 && (least == 0 || limit < least))
            least = limit;
    }
    return least;
}
