// Add and sum of 625 elements with the result on the host, beside Thrust. What Thrust's allocations
// cost depends on what else the process holds, so it runs first, before warpwatch holds anything.
#include "race.cuh"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

enum { COUNT = 625, LARGE_COUNT = 1 << 24, ROUNDS = 11, CALLS = 40 };

static std::vector<int> a(COUNT), b(COUNT), c(COUNT);
static std::vector<float> values(COUNT);
static double total;

static bool is_added(const work &call)
{
    std::vector<int> expected(COUNT);
    std::transform(a.begin(), a.end(), b.begin(), expected.begin(), std::plus<int>());
    std::fill(c.begin(), c.end(), -1);
    call();
    return c == expected;
}

static bool is_summed(const work &call)
{
    total = NAN;
    call();
    return fabs(total / std::accumulate(values.begin(), values.end(), 0.0) - 1) < 1e-5;
}

static void add_with_thrust()
{
    thrust::device_vector<int> left(a), right(b), sums(COUNT);
    thrust::transform(left.begin(), left.end(), right.begin(), sums.begin(),
                      cuda::std::plus<int>());
    thrust::copy(sums.begin(), sums.end(), c.begin());
}

static void add_with_arrays(ww_device *device)
{
    ww_array *left, *right, *sums;
    must(ww_array_from_host(device, WW_TYPE_INT32, a.data(), COUNT, &left));
    must(ww_array_from_host(device, WW_TYPE_INT32, b.data(), COUNT, &right));
    ww_operand operands[] = {ww_vector("a", left), ww_vector("b", right)};
    must(ww_map(device, "a + b", operands, 2, nullptr, &sums));
    must(ww_array_read(sums, c.data(), COUNT));
    for (ww_array *array : {left, right, sums})
        ww_array_free(array);
}

static void add_with_host_arrays(ww_device *device)
{
    ww_array *left, *right, *sums;
    must(ww_array_wrap_host(device, WW_TYPE_INT32, COUNT, a.data(), WW_TRANSFER_IN, &left));
    must(ww_array_wrap_host(device, WW_TYPE_INT32, COUNT, b.data(), WW_TRANSFER_IN, &right));
    must(ww_array_wrap_host(device, WW_TYPE_INT32, COUNT, c.data(), WW_TRANSFER_OUT, &sums));
    ww_operand operands[] = {ww_vector("a", left), ww_vector("b", right), ww_vector("c", sums)};
    must(ww_map(device, "c = a + b", operands, 3, nullptr, nullptr));
    for (ww_array *array : {left, right, sums})
        ww_array_free(array);
}

// Beside a small vector, the driver has room for Thrust's temporary storage already mapped.
static void time_thrust_sum(const char *name, size_t vector_count)
{
    thrust::device_vector<float> vector(vector_count);
    thrust::copy(values.begin(), values.end(), vector.begin());
    auto sum = [&] { total = thrust::reduce(vector.begin(), vector.begin() + COUNT); };
    race({{name, sum, is_summed}}, host_microseconds, ROUNDS, CALLS);
}

static void time_ours()
{
    ww_device *device;
    ww_array *vector;
    must(ww_device_open("cuda", &device));
    must(ww_array_from_host(device, WW_TYPE_FLOAT32, values.data(), COUNT, &vector));
    auto sum = [&] {
        ww_operand operand = ww_vector("x", vector);
        ww_number result;
        must(ww_reduce(device, WW_REDUCE_SUM, "x", &operand, 1, nullptr, &result));
        total = ww_number_float(result);
    };
    race({{"ours_add", [&] { add_with_arrays(device); }, is_added},
          {"ours_add_wrapped", [&] { add_with_host_arrays(device); }, is_added},
          {"ours_sum", sum, is_summed}},
         host_microseconds, ROUNDS, CALLS);
    ww_array_free(vector);
    ww_device_close(device);
}

int main()
{
    std::mt19937 random(1);
    for (int i = 0; i < COUNT; i++) {
        a[i] = random() % 1000000;
        b[i] = random() % 1000000;
        values[i] = std::uniform_real_distribution<float>()(random);
    }
    race({{"thrust_add", add_with_thrust, is_added}}, host_microseconds, ROUNDS, CALLS);
    time_thrust_sum("thrust_sum_of_part", LARGE_COUNT);
    time_thrust_sum("thrust_sum", COUNT);
    time_ours();
}
