/* A job at lower sizes than were given. */
#include "commands/explain/other_sizes.h"

#include <math.h>

static const double quick_work = 3e7;
static const double countable_work = 1 << 24;
static const double longest_odd_size = 100003;
static const double longest_countable_size = 1 << 20;

/* Around one warp and two, and under both. */
static const double primes[] = {67, 37, 13, 7, 5, 3, 2};

/* Along each axis, where any grid will do. */
static const uint32_t few_blocks[] = {11, 5, 3};

/* `place` is its place among the sizes, which keeps them distinct. */
static double choose_size(size_set which, double given, size_t place, int degree)
{
    double root = 1 / fmax(degree, 1);
    double odd = 2 * ceil(fmin(fmin(given, pow(quick_work, root)), longest_odd_size) / 2) - 1;
    switch (which) {
    case SIZES_ONE:
        return 1;
    case SIZES_PRIME:
        return primes[place % COUNT_OF(primes)];
    case SIZES_ODD:
        return fmax(odd - 2 * (double)place, 1);
    case SIZES_JUST_UNDER:
        return fmax(given - 1 - 2 * (double)place, 1);
    case SIZES_COUNTABLE:
        return fmin(exp2(floor(log2(countable_work) * root)), longest_countable_size);
    default:
        return given;
    }
}

static void shrink_grid(double share, bool must_cover, launch_shape *shape)
{
    for (int axis = 0; axis < 3; axis++)
        shape->grid[axis] = (uint32_t)fmin(
            shape->grid[axis], must_cover ? ceil(share * shape->grid[axis]) : few_blocks[axis]);
}

bool other_sizes_make(const rewrite_subject *subject, size_set which, bool is_for_cpu,
                      bool must_cover, job *work)
{
    *work = *subject->work;
    job_launch *launch = &work->layout.launches[0];
    const kernel_signature *signature = &work->images[0]->signature;
    bool is_lowered = false;
    double largest_share = 0;
    for (size_t i = 0, place = 0; i < signature->slot_count; i++) {
        const parameter *slot = &signature->slots[i];
        double given = subject->is_size[i] ? (double)job_get_integer(work, slot) : 0;
        if (given < 1)
            continue;
        double chosen = fmin(choose_size(which, given, place++, subject->degree), given);
        largest_share = fmax(largest_share, chosen / given);
        if (chosen == given)
            continue;
        any_element element;
        element_set(slot->type, &element, 0, chosen);
        memcpy(launch->parameters.bytes + slot->offset_bytes, &element, slot->size_bytes);
        is_lowered = true;
    }
    if (which == SIZES_GIVEN)
        return false;
    launch_shape covering = launch->shape;
    if (!subject->covering.is_set ||
        launch_formula_evaluate(&subject->covering, work, &covering) != WW_OK) {
        if (is_for_cpu)
            shrink_grid(is_lowered ? largest_share : 1, must_cover, &launch->shape);
        return is_lowered;
    }
    /* A grid that the kernel strides over stays as small as it was. */
    for (int axis = 0; axis < 3; axis++) {
        bool is_free = is_for_cpu && subject->covering.grid[axis].is_kept;
        launch->shape.grid[axis] = (uint32_t)smaller(
            launch->shape.grid[axis], is_free ? few_blocks[axis] : covering.grid[axis]);
    }
    return is_lowered;
}

void other_sizes_describe(const rewrite_subject *subject, const job *work, text *words)
{
    const kernel_signature *signature = &work->images[0]->signature;
    for (size_t i = 0, count = 0; i < signature->slot_count; i++)
        if (subject->is_size[i])
            text_printf(words, "%s%s=%.0Lf", count++ ? " " : "", signature->slots[i].name,
                        job_get_integer(work, &signature->slots[i]));
}
