/* Which given array sets the count: one into which the kernel's reach grows with the count. The
 * kernel runs at two small counts, on made-up values, so the data never decides. */
#include "runtime/sizes/count.h"

#include <math.h>

/* In units of whole blocks, of 256 threads or more. The cube of 1280 still fits an int. */
enum { LESSER_UNITS = 4, GREATER_UNITS = 5 };

/* The reach into bins wavers a little with the values. */
static const double least_growth = 1.1;

typedef enum growth_kind {
    GROWTH_NONE,
    GROWTH_PRODUCT,
    GROWTH_UNCLEAR /* it is untouched, or grows more slowly than the count */
} growth_kind;

typedef struct array_growth {
    growth_kind kind;
    size_growth rate;
    bool is_exact; /* the reach is that product, with nothing more or less */
    size_t reach;  /* of an array that another argument than the count bounds */
} array_growth;

typedef struct growth_runs {
    size_t counts[3]; /* 1, and then the two that are compared */
    reach_answer answers[3];
} growth_runs;

static double length_at(size_growth growth, size_t count)
{
    return (double)growth.factor * pow((double)count, growth.power);
}

size_t size_growth_invert(size_growth growth, size_t length)
{
    size_t count = (size_t)llround(pow((double)length / (double)growth.factor, 1.0 / growth.power));
    return count - (length_at(growth, count) > (double)length);
}

static bool watch_at(size_study *study, size_t count, reach_answer *answer)
{
    reach_launch launch = study->launch;
    launch.effort = EFFORT_SAMPLED;
    for (size_t i = 0; i < launch.array_count; i++)
        launch.arrays[i].values = (reach_values){0};
    for (size_t i = 0; i < study->signature->slot_count; i++) {
        const parameter *size = &study->signature->slots[i];
        if (study->takes_count[i])
            element_set(size->type, launch.parameters + size->offset_bytes, 0,
                        fminl(count, element_info(size->type)->highest));
    }
    if (!study->has_grid)
        launch.shape.grid[0] = (uint32_t)divide_up(count, shape_block_threads(&launch.shape));
    if (!size_study_watch(study, &launch, REACH_EXTENTS, answer))
        return false;
    if (!answer->is_complete)
        FORMAT(study->obstacle, "it takes too long");
    return answer->is_complete;
}

static size_t reach_of(const growth_runs *runs, size_t run, size_t array)
{
    const array_reach *reach = &runs->answers[run].arrays[array];
    return reach->is_unbounded ? reach->in_grid : reach->with_more_blocks;
}

static array_growth judge_growth(const size_study *study, const growth_runs *runs, size_t array)
{
    static const array_growth one_each = {.kind = GROWTH_PRODUCT, .rate = {1, 1}};
    const launch_shape *shape = &study->launch.shape;
    bool is_unbounded = runs->answers[1].arrays[array].is_unbounded;
    size_t lesser = reach_of(runs, 1, array);
    size_t greater = reach_of(runs, 2, array);
    if (!size_study_has_size(study) && !is_unbounded)
        return (array_growth){.kind = GROWTH_NONE, .reach = lesser};
    if (lesser == 0)
        return (array_growth){.kind = GROWTH_UNCLEAR};
    double ratio = (double)greater / (double)lesser;
    if (ratio < least_growth) {
        /* The launch may be what holds it back: a given grid, or a kernel for one block. */
        uint64_t threads = shape_block_threads(shape);
        bool is_held_back = is_unbounded
                                ? lesser >= threads * shape_blocks(shape)
                                : lesser > reach_of(runs, 0, array) && lesser % threads == 0;
        return is_held_back ? one_each : (array_growth){.kind = GROWTH_NONE};
    }
    size_growth rate = {1,
                        (int)fmax(1, round(log(ratio) / log(1.0 * GREATER_UNITS / LESSER_UNITS)))};
    double factor = (double)(greater - lesser) /
                    (length_at(rate, runs->counts[2]) - length_at(rate, runs->counts[1]));
    rate.factor = (size_t)llround(factor);
    if (rate.factor == 0 || fabs(factor - (double)rate.factor) > 0.05)
        return (array_growth){.kind = GROWTH_UNCLEAR};
    return (array_growth){.kind = GROWTH_PRODUCT,
                          .rate = rate,
                          .is_exact = length_at(rate, runs->counts[1]) == (double)lesser};
}

static bool watch_growth(size_study *study, array_growth *growths)
{
    size_t unit = round_up(DEFAULT_BLOCK_THREADS, shape_block_threads(&study->launch.shape));
    growth_runs runs = {.counts = {1, LESSER_UNITS * unit, GREATER_UNITS * unit}};
    for (size_t run = !size_study_has_size(study); run < COUNT_OF(runs.counts); run++)
        if (!watch_at(study, runs.counts[run], &runs.answers[run]))
            return false;
    for (size_t i = 0; i < study->launch.array_count; i++)
        growths[i] = judge_growth(study, &runs, i);
    return true;
}

/* Whether the text shows `x[i]` under `i < n`. Any guard will do for a kernel with no size, whose
 * spare threads then do nothing. */
static bool plainly_follows_count(const size_study *study, size_t array)
{
    const kernel_signature *signature = study->signature;
    size_t guard = study->launch.arrays[array].pointer->guard;
    return guard > 0 && (!size_study_has_size(study) ||
                         signature_is_size(signature, &signature->parameters[guard - 1]));
}

static size_t find_longest_given(const size_study *study, bool must_be_plain)
{
    const reach_array *arrays = study->launch.arrays;
    size_t longest = SIZE_MAX;
    for (size_t i = 0; i < study->launch.array_count; i++)
        if (study->has_length[i] && (!must_be_plain || plainly_follows_count(study, i)) &&
            (longest == SIZE_MAX || arrays[i].length > arrays[longest].length))
            longest = i;
    return longest;
}

static bool are_all_given(const size_study *study, bool are_alike)
{
    const reach_array *arrays = study->launch.arrays;
    for (size_t i = 0; i < study->launch.array_count; i++)
        if (!study->has_length[i] || (are_alike && arrays[i].length != arrays[0].length))
            return false;
    return true;
}

static ww_status choose_unwatched(const size_study *study, size_t *array)
{
    size_t longest_plain = find_longest_given(study, true);
    if (longest_plain != SIZE_MAX) {
        *array = longest_plain;
        return WW_OK;
    }
    if (!size_study_has_size(study) || are_all_given(study, false))
        return WW_OK;
    return FAIL(WW_ERROR_ARGUMENT,
                "the length of `%s` may or may not be the size of %s(), which cannot be watched on "
                "the CPU (%s)",
                study->launch.arrays[*array].pointer->name, study->signature->name,
                study->obstacle);
}

/* An array that has just the product outranks one that may have a border too. */
static size_t find_best(const size_study *study, const array_growth *growths)
{
    size_t best = SIZE_MAX;
    size_t best_count = 0;
    for (size_t i = 0; i < study->launch.array_count; i++) {
        if (!study->has_length[i] || growths[i].kind != GROWTH_PRODUCT)
            continue;
        size_t length = study->launch.arrays[i].length;
        size_t count = size_growth_invert(growths[i].rate, length);
        if (length_at(growths[i].rate, count) != (double)length)
            continue;
        if (best == SIZE_MAX || growths[i].is_exact > growths[best].is_exact ||
            (growths[i].is_exact == growths[best].is_exact && count > best_count)) {
            best = i;
            best_count = count;
        }
    }
    return best;
}

ww_status size_choose_array(size_study *study, size_t *array, size_growth *growth)
{
    *array = find_longest_given(study, false);
    *growth = (size_growth){1, 1};
    size_t plain = find_longest_given(study, true);
    const reach_array *arrays = study->launch.arrays;
    if (*array == SIZE_MAX ||
        (plain != SIZE_MAX && arrays[plain].length == arrays[*array].length) ||
        (!size_study_has_size(study) && are_all_given(study, !study->has_grid)))
        return WW_OK;
    array_growth growths[MOST_PARAMETERS];
    if (!watch_growth(study, growths))
        return choose_unwatched(study, array);
    size_t best = find_best(study, growths);
    if (best != SIZE_MAX) {
        *array = best;
        *growth = growths[best].rate;
        return WW_OK;
    }
    /* With no size, and no guessed array that follows the count or dwarfs the given ones, the
     * count only makes enough threads. */
    bool is_count_idle = !size_study_has_size(study);
    for (size_t i = 0; i < study->launch.array_count; i++) {
        is_count_idle &= study->has_length[i] || (growths[i].kind != GROWTH_PRODUCT &&
                                                  growths[i].reach <= 2 * arrays[*array].length);
        if (size_study_has_size(study) && study->has_length[i] && growths[i].kind != GROWTH_NONE)
            return FAIL(WW_ERROR_ARGUMENT,
                        "the length of `%s`, %zu, does not tell the size of %s()",
                        study->launch.arrays[i].pointer->name, study->launch.arrays[i].length,
                        study->signature->name);
    }
    if (!is_count_idle)
        *array = SIZE_MAX;
    return WW_OK;
}

ww_status size_check_guessed_count(size_study *study)
{
    array_growth growths[MOST_PARAMETERS];
    if (!size_study_has_size(study) || !watch_growth(study, growths))
        return WW_OK;
    for (size_t i = 0; i < study->launch.array_count; i++)
        if (growths[i].kind == GROWTH_PRODUCT && growths[i].rate.power > 1)
            return FAIL(WW_ERROR_ARGUMENT,
                        "the size of %s() is one side of `%s`, so it cannot be guessed",
                        study->signature->name, study->launch.arrays[i].pointer->name);
    return WW_OK;
}
