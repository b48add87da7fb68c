/* Accounting for the elements that differ, by how they move in other runs. */
#include "verify/differences.h"

bool comparison_may_cancel(const comparison *result)
{
    for (size_t i = 0; i < result->differences.count; i++)
        if (result->differences.items[i].may_cancel)
            return true;
    return false;
}

static double movement_at(array_view base, array_view moved, size_t index)
{
    return value_distance(array_value(base, index), array_value(moved, index));
}

static void keep_differences(comparison *result, size_t count)
{
    result->differing_count -= result->differences.count - count;
    result->differences.count = count;
    if (count > 0)
        result->first_index = result->differences.items[0].index;
}

double comparison_excuse_cancelling(comparison *result, array_view base, array_view moved,
                                    double weight)
{
    double largest = 0;
    size_t kept = 0;
    FOR_EACH (difference, each, result->differences) {
        double movement = movement_at(base, moved, each->index);
        if (each->may_cancel && isfinite(movement) &&
            each->error <= each->allowed + weight * movement)
            largest = fmax(largest, each->error);
        else
            result->differences.items[kept++] = *each;
    }
    keep_differences(result, kept);
    return largest;
}

bool comparison_excuse_steps(comparison *result, array_view base, array_view moved)
{
    size_t count = result->differences.count;
    size_t kept = 0;
    FOR_EACH (difference, each, result->differences) {
        if (!(each->error <= 2 * movement_at(base, moved, each->index)))
            result->differences.items[kept++] = *each;
    }
    keep_differences(result, kept);
    return kept < count;
}

void comparison_excuse_up_to(comparison *result, double error)
{
    size_t kept = 0;
    FOR_EACH (difference, each, result->differences) {
        if (!each->may_cancel || each->error > error)
            result->differences.items[kept++] = *each;
    }
    keep_differences(result, kept);
}

double comparison_add_movement(comparison *result, array_view base, array_view moved, double weight)
{
    double largest = 0;
    FOR_EACH (difference, each, result->differences) {
        double movement = weight * movement_at(base, moved, each->index);
        each->movement = fmax(each->movement, movement);
        largest = fmax(largest, movement);
    }
    return largest;
}

void comparison_correct_expected(comparison *result, array_view got, array_view precise)
{
    FOR_EACH (difference, each, result->differences) {
        double wanted = array_value(precise, each->index);
        double error = value_distance(array_value(got, each->index), wanted);
        if (!isfinite(wanted))
            continue;
        each->allowed = result->used.atol + result->used.rtol * fabs(wanted);
        each->error = error <= each->allowed ? 0 : fmin(each->error, error);
    }
}
