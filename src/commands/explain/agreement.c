/* Judging one run's outputs by another's, element by element. */
#include "commands/explain/agreement.h"

#include "base/thread_pool.h"
#include "verify/comparison.h"

#include <float.h>

enum { CHUNK = 2048, TASK_COUNT = 64, SAMPLES_A_CHUNK = 32, SPREAD_RUNS = 3 };
enum { LOWEST_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG, EXPONENTS = DBL_MAX_EXP - LOWEST_EXPONENT };

static const double largest_median_error = 1e-3;

/* Another order of a sum is also more accurate, so it lies further off than the job's own runs. */
static const double spreads_allowed = 8;
/* In tolerances. Runs that differ by more put their elements in another order. */
static const double widest_spread = 10;

static double tolerance_of(ww_type type)
{
    return type == WW_TYPE_FLOAT64   ? 1e-6
           : type == WW_TYPE_FLOAT32 ? 1e-3
           : type == WW_TYPE_FLOAT16 ? 4e-3
                                     : 2e-2;
}

static bool chunks_equal(array_view one, array_view other, size_t first, size_t count)
{
    size_t size = element_info(one.type)->size_bytes;
    return memcmp((const char *)one.data + first * size, (const char *)other.data + first * size,
                  count * size) == 0;
}

/* The size of the terms that an element may be the difference of: the median of a sample of those
 * that changed, rounded up to a power of two. A mean would follow masks and sentinels. */
static double typical_size(array_view expected, array_view before)
{
    size_t counts[EXPONENTS] = {0};
    size_t total = 0;
    size_t size = element_info(expected.type)->size_bytes;
    for (size_t first = 0; first < expected.count; first += CHUNK) {
        size_t count = smaller(CHUNK, expected.count - first);
        if (chunks_equal(expected, before, first, count))
            continue;
        for (size_t i = first, last = total + SAMPLES_A_CHUNK; i < first + count && total < last;
             i++) {
            double value =
                is_same_at(expected.data, before.data, i, size) ? 0 : array_value(expected, i);
            if (value != 0 && isfinite(value)) {
                counts[ilogb(value) - LOWEST_EXPONENT]++;
                total++;
            }
        }
    }
    int bin = 0;
    for (size_t seen = counts[0]; 2 * seen < total; seen += counts[bin])
        bin++;
    return total > 0 ? fmin(ldexp(2, bin + LOWEST_EXPONENT), DBL_MAX) : 0;
}

typedef struct float_comparison {
    array_view got;
    array_view expected;
    double relative;
    double absolute;
    double largest_errors[TASK_COUNT]; /* infinite once one is beyond the tolerance */
} float_comparison;

static bool compare_part(void *shared, size_t task, size_t thread)
{
    (void)thread;
    float_comparison *all = shared;
    double largest = 0;
    for (size_t first = task * CHUNK; first < all->got.count && isfinite(largest);
         first += (size_t)TASK_COUNT * CHUNK) {
        size_t count = smaller(CHUNK, all->got.count - first);
        if (chunks_equal(all->got, all->expected, first, count))
            continue;
        double got[CHUNK];
        double wanted[CHUNK];
        elements_get_floats(all->got.type, all->got.data, first, count, got);
        elements_get_floats(all->got.type, all->expected.data, first, count, wanted);
        for (size_t i = 0; i < count; i++) {
            double error = value_distance(got[i], wanted[i]);
            if (error != 0 && !(error <= all->relative * fabs(wanted[i]) + all->absolute))
                error = INFINITY;
            largest = error > largest ? error : largest;
        }
    }
    all->largest_errors[task] = largest;
    return isfinite(largest);
}

static array_view input_of(const trial *ran, size_t buffer)
{
    return buffer_view(&ran->work->layout.buffers[buffer], ran->work->inputs);
}

/* Of a buffer that differs. It is infinite unless the buffer holds floats, with their NaNs and
 * infinities in the same places, and each is within so many tolerances and the slack. */
static double largest_error(const trial *expected, const trial *tried, size_t buffer,
                            double tolerances, double slack)
{
    float_comparison all = {trial_output(tried, buffer), trial_output(expected, buffer), 0, 0, {0}};
    if (!element_info(all.got.type)->is_float)
        return INFINITY;
    all.relative = tolerances * tolerance_of(all.got.type);
    all.absolute = all.relative * typical_size(all.expected, input_of(expected, buffer)) + slack;
    parallel_for(smaller(TASK_COUNT, divide_up(all.got.count, CHUNK)), compare_part, &all);
    double largest = 0;
    for (size_t i = 0; i < TASK_COUNT; i++)
        largest = fmax(largest, all.largest_errors[i]);
    return largest;
}

bool agreement_is_spread(const trial *first, const trial *second, size_t buffer)
{
    return isfinite(largest_error(first, second, buffer, widest_spread, 0));
}

static void measure_spreads(expected_run *expected)
{
    const trial *first = expected->run;
    size_t buffer_count = first->work->layout.buffer_count;
    double *spreads = expected->spreads;
    expected->has_spreads = true;
    for (int run = 0; run < SPREAD_RUNS; run++) {
        trial again;
        bool has_run = trial_begin(first->runner, first->work, NULL, &again) == WW_OK;
        for (size_t i = 0; has_run && i < buffer_count; i++)
            if (!trial_outputs_equal(first, &again, i))
                spreads[i] = fmax(spreads[i], largest_error(first, &again, i, widest_spread, 0));
        trial_end(&again);
    }
    for (size_t i = 0; i < buffer_count; i++)
        spreads[i] = isfinite(spreads[i]) ? spreads[i] : 0;
}

static bool is_within_rounding(expected_run *expected, const trial *tried, size_t buffer)
{
    const trial *run = expected->run;
    if (isfinite(largest_error(run, tried, buffer, 1, spreads_allowed * expected->spreads[buffer])))
        return true;
    if (expected->has_spreads || !job_uses_atomics(run->work) ||
        !element_info(run->work->layout.buffers[buffer].type)->is_float)
        return false;
    measure_spreads(expected);
    return is_within_rounding(expected, tried, buffer);
}

static bool is_close(const trial *expected, const trial *tried, size_t buffer)
{
    deviation apart = measure_deviation(trial_output(tried, buffer), trial_output(expected, buffer),
                                        input_of(expected, buffer));
    return apart.median_relative_error <= largest_median_error && apart.lone_nan_count == 0;
}

fidelity agreement_judge(expected_run *expected, const trial *tried, fidelity least)
{
    fidelity output = FIDELITY_IDENTICAL;
    for (size_t i = 0; i < expected->run->work->layout.buffer_count; i++) {
        if (expected->is_left_out[i] || trial_outputs_equal(expected->run, tried, i))
            continue;
        if (least <= FIDELITY_ROUNDED && is_within_rounding(expected, tried, i))
            output = fidelity_worse(output, FIDELITY_ROUNDED);
        else if (least <= FIDELITY_CLOSE && is_close(expected->run, tried, i))
            output = FIDELITY_CLOSE;
        else
            return FIDELITY_NONE;
    }
    return output;
}
