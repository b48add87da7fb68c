/* Accounting for the elements that differ, by how they move in other runs. */
#include "verify/comparison.h"

/* A chaotic result moves by a random amount, which is now and then far below its error. So nearly
 * all suspects must move by a like amount, and the rest by a fair part of it. */
static const double like_factor = 16;
static const double straggler_factor = 1024;
static const double straggler_share = 0.05;

bool comparison_may_cancel(const comparison *result)
{
    for (size_t i = 0; i < result->suspects.count; i++)
        if (result->suspects.items[i].may_cancel)
            return true;
    return false;
}

static void keep_suspects(comparison *result, size_t count)
{
    result->differing_count -= result->suspects.count - count;
    result->suspects.count = count;
    if (count > 0)
        result->first_index = result->suspects.items[0].index;
}

double comparison_excuse_cancelling(comparison *result, array_view base, array_view moved,
                                    double weight)
{
    double largest = 0;
    size_t kept = 0;
    for (size_t i = 0; i < result->suspects.count; i++) {
        suspect each = result->suspects.items[i];
        double movement =
            value_distance(array_value(base, each.index), array_value(moved, each.index));
        if (each.may_cancel && isfinite(movement) && each.error <= each.allowed + weight * movement)
            largest = fmax(largest, each.error);
        else
            result->suspects.items[kept++] = each;
    }
    keep_suspects(result, kept);
    return largest;
}

bool comparison_excuse_steps(comparison *result, array_view base, array_view moved)
{
    size_t count = result->suspects.count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        suspect each = result->suspects.items[i];
        double movement =
            value_distance(array_value(base, each.index), array_value(moved, each.index));
        if (!(each.error <= 2 * movement))
            result->suspects.items[kept++] = each;
    }
    keep_suspects(result, kept);
    return kept < count;
}

void comparison_excuse_up_to(comparison *result, double error)
{
    size_t kept = 0;
    for (size_t i = 0; i < result->suspects.count; i++) {
        suspect each = result->suspects.items[i];
        if (!each.may_cancel || each.error > error)
            result->suspects.items[kept++] = each;
    }
    keep_suspects(result, kept);
}

double comparison_add_movement(comparison *result, array_view base, array_view moved, double weight)
{
    double largest = 0;
    for (size_t i = 0; i < result->suspects.count; i++) {
        suspect *each = &result->suspects.items[i];
        double movement = weight * value_distance(array_value(base, each->index),
                                                  array_value(moved, each->index));
        each->movement = fmax(each->movement, movement);
        largest = fmax(largest, movement);
    }
    return largest;
}

void comparison_correct_expected(comparison *result, array_view got, array_view precise)
{
    for (size_t i = 0; i < result->suspects.count; i++) {
        suspect *each = &result->suspects.items[i];
        double wanted = array_value(precise, each->index);
        double error = value_distance(array_value(got, each->index), wanted);
        if (!isfinite(wanted))
            continue;
        each->allowed = result->used.atol + result->used.rtol * fabs(wanted);
        each->error = error <= each->allowed ? 0 : fmin(each->error, error);
    }
}

static bool moved_within(const suspect *asked, double factor)
{
    return asked->error <= factor * asked->movement;
}

bool comparison_has_plain_error(const comparison *result)
{
    for (size_t i = 0; i < result->suspects.count; i++) {
        const suspect *each = &result->suspects.items[i];
        if (!each->may_cancel && !moved_within(each, straggler_factor))
            return true;
    }
    return result->differing_count > 0 && !result->may_be_rounding;
}

bool comparison_is_rounding(const comparison *result)
{
    size_t stragglers = 0;
    for (size_t i = 0; i < result->suspects.count; i++) {
        if (!moved_within(&result->suspects.items[i], straggler_factor))
            return false;
        stragglers += !moved_within(&result->suspects.items[i], like_factor);
    }
    return result->may_be_rounding &&
           (double)stragglers <= straggler_share * (double)result->suspects.count;
}

size_t comparison_first_unexplained(const comparison *result)
{
    const double factors[] = {straggler_factor, like_factor};
    for (size_t pass = 0; result->may_be_rounding && pass < COUNT_OF(factors); pass++)
        for (size_t i = 0; i < result->suspects.count; i++)
            if (!moved_within(&result->suspects.items[i], factors[pass]))
                return result->suspects.items[i].index;
    return result->first_index;
}
