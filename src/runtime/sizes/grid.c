/* Whether the default grid, a thread for each of the count, does all of a kernel's work. */
#include "runtime/sizes/grid.h"

enum { MOST_DIVISORS = 16, MOST_BLOCK_THREADS = 1024, BORDER_ROWS = 2 };

/* What an array's length suggests, the least first. */
typedef enum doubt_kind {
    DOUBT_NONE,
    DOUBT_MULTIPLE, /* it is a multiple of the count */
    DOUBT_ARGUMENT, /* it is, or is guarded by, an argument that is larger than the count */
    DOUBT_MATRIX    /* it is a product of arguments */
} doubt_kind;

typedef struct doubt {
    doubt_kind kind;
    size_t row_length; /* of a matrix: its longest side */
} doubt;

/* The longest of two or three sides, in any order and with repeats, that make the length; or 0. */
static size_t find_longest_side(const size_t *sides, size_t side_count, size_t length)
{
    for (size_t i = 0; i < side_count; i++) {
        size_t rest = length / sides[i];
        for (size_t j = 0; j < side_count; j++) {
            if (rest == sides[j])
                return larger(sides[i], rest);
            for (size_t k = j + 1; j > i && k < side_count; k++)
                if (rest % sides[j] == 0 && rest / sides[j] == sides[k])
                    return larger(sides[i], larger(sides[j], sides[k]));
        }
    }
    return 0;
}

static doubt find_doubt(const kernel_signature *signature, const unsigned char *parameters,
                        const parameter *pointer, size_t length, size_t count)
{
    if (length < 2 || count == 0 || pointer_stays_below(signature, pointer, parameters, count))
        return (doubt){.kind = DOUBT_NONE};
    size_t sides[MOST_DIVISORS + 1];
    size_t side_count = 0;
    bool is_argument = pointer->guard > 0;
    for (size_t i = 0; i < signature->slot_count; i++) {
        number value = integer_argument(&signature->slots[i], parameters);
        is_argument |= value == length;
        if (value > 1 && value < length && length % (size_t)value == 0 &&
            side_count < MOST_DIVISORS)
            sides[side_count++] = (size_t)value;
    }
    size_t row_length = find_longest_side(sides, side_count, length);
    for (size_t i = 0; row_length == 0 && count > 1 && i < side_count; i++)
        if (length / sides[i] == count)
            row_length = larger(sides[i], count);
    if (row_length > 0)
        return (doubt){DOUBT_MATRIX, row_length};
    if (length <= count)
        return (doubt){.kind = DOUBT_NONE};
    if (is_argument)
        return (doubt){.kind = DOUBT_ARGUMENT};
    return (doubt){.kind = count > 1 && length % count == 0 ? DOUBT_MULTIPLE : DOUBT_NONE};
}

bool size_doubts_grid(const kernel_signature *signature, const unsigned char *parameters,
                      const parameter *pointer, size_t length, size_t count)
{
    return find_doubt(signature, parameters, pointer, length, count).kind != DOUBT_NONE;
}

/* Whoever gives both the threads and the length may well mean only a part of the array. */
static doubt doubt_of(const size_study *study, size_t array)
{
    const reach_array *asked = &study->launch.arrays[array];
    doubt found = find_doubt(study->signature, study->launch.parameters, asked->pointer,
                             asked->length, study->count);
    if (study->has_threads && study->has_length[array] && found.kind != DOUBT_MATRIX)
        found.kind = DOUBT_NONE;
    return found;
}

static const reach_values made_up = {0};

static bool watch(size_study *study, uint32_t block_threads, reach_values integers,
                  reach_answer *answer)
{
    reach_launch launch = study->launch;
    launch.shape.block[0] = block_threads;
    launch.effort = EFFORT_LITTLE;
    for (size_t i = 0; i < launch.array_count; i++) {
        bool is_float = element_info(launch.arrays[i].pointer->type)->is_float;
        launch.arrays[i].values = is_float ? made_up : integers;
        doubt_kind kind = doubt_of(study, i).kind;
        if (kind == DOUBT_NONE)
            launch.arrays[i].length = 0;
        if (kind == DOUBT_MATRIX && launch.arrays[i].length > study->count)
            launch.effort = EFFORT_FULL;
    }
    return size_study_watch(study, &launch, REACH_COVERAGE, answer);
}

/* A stencil leaves a border, which is the same with blocks of another width. */
static bool reaches_end(size_study *study, const reach_answer *answer, size_t array)
{
    size_t reach = answer->arrays[array].in_grid;
    size_t length = study->launch.arrays[array].length;
    if (reach >= length)
        return true;
    if (reach == 0 || !answer->is_complete ||
        length - reach >= BORDER_ROWS * doubt_of(study, array).row_length)
        return false;
    const launch_shape *shape = &study->launch.shape;
    reach_answer wider;
    if (2 * shape_block_threads(shape) > MOST_BLOCK_THREADS)
        return true;
    if (!watch(study, 2 * shape->block[0], made_up, &wider))
        return false;
    size_t other = smaller(wider.arrays[array].in_grid, length);
    size_t difference = larger(other, reach) - smaller(other, reach);
    return difference <= (answer->is_sampled ? 2 * shape_block_threads(shape) : 0);
}

/* An output may be written only where an input of the same length says so. */
static bool is_covered(size_study *study, const reach_answer *answer, size_t array)
{
    const reach_array *arrays = study->launch.arrays;
    for (size_t i = 0; i < study->launch.array_count; i++)
        if (arrays[i].length == arrays[array].length && reaches_end(study, answer, i))
            return true;
    return false;
}

/* In a table or in bins, it is the values and not the threads that decide how far a kernel gets. */
static bool is_indexed_by_values(size_study *study, const reach_answer *answer, size_t array)
{
    reach_values above_made_up = {.is_progression = true, .first = 2};
    reach_answer other;
    return watch(study, study->launch.shape.block[0], above_made_up, &other) &&
           answer->arrays[array].in_grid > 0 &&
           other.arrays[array].in_grid > answer->arrays[array].in_grid;
}

/* Any kernel has more to write into an array of results for each block or warp. */
static bool leaves_work(const size_study *study, const reach_answer *answer, size_t array)
{
    const launch_shape *shape = &study->launch.shape;
    const array_reach *reach = &answer->arrays[array];
    uint64_t warps = shape_blocks(shape) * divide_up(shape_block_threads(shape), WARP_THREADS);
    return reach->has_work_left &&
           (!reach->is_unbounded ||
            (doubt_of(study, array).kind == DOUBT_MATRIX && reach->in_grid > warps));
}

static ww_status refuse(const size_study *study, size_t array, const char *reason)
{
    const reach_array *doubted = &study->launch.arrays[array];
    uint64_t blocks = shape_blocks(&study->launch.shape);
    return FAIL(WW_ERROR_ARGUMENT,
                "`%s` has %zu items, and with the default %zu block%s of %zu threads %s() %s, so "
                "it needs a grid",
                doubted->pointer->name, doubted->length, (size_t)blocks, blocks == 1 ? "" : "s",
                (size_t)shape_block_threads(&study->launch.shape), study->signature->name, reason);
}

static ww_status judge_unwatched(const size_study *study)
{
    char reason[2 * NAME_BYTES];
    FORMAT(reason, "may not reach them all; it cannot be watched on the CPU (%s)", study->obstacle);
    for (size_t i = 0; i < study->launch.array_count; i++)
        if (doubt_of(study, i).kind >= DOUBT_ARGUMENT &&
            study->launch.arrays[i].length > study->count)
            return refuse(study, i, reason);
    return WW_OK;
}

ww_status size_check_grid(size_study *study)
{
    bool is_in_doubt = false;
    for (size_t i = 0; i < study->launch.array_count; i++)
        is_in_doubt |= doubt_of(study, i).kind != DOUBT_NONE;
    if (!is_in_doubt)
        return WW_OK;
    reach_answer answer;
    if (!watch(study, study->launch.shape.block[0], made_up, &answer))
        return study->has_threads ? WW_OK : judge_unwatched(study);
    for (size_t i = 0; i < study->launch.array_count; i++) {
        doubt_kind kind = doubt_of(study, i).kind;
        if (kind != DOUBT_NONE && leaves_work(study, &answer, i))
            return refuse(study, i, "leaves work on them undone");
        if (kind == DOUBT_MATRIX && answer.arrays[i].has_blocks_past_end)
            return refuse(study, i, "has whole blocks past their end");
        if (kind == DOUBT_MATRIX && study->launch.arrays[i].length > study->count &&
            !is_covered(study, &answer, i) && !is_indexed_by_values(study, &answer, i))
            return refuse(study, i, "is not seen to reach the last");
    }
    return WW_OK;
}
