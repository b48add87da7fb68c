// Thrust: device vectors and algorithms, which do not wait where nothing needs their result.
#include "runner.h"

// count: all
#include <thrust/device_vector.h>

// count: lyapunov add
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

// count: lyapunov
void run_lyapunov(int n, int steps, float *r, float *start, float *exponent)
{
    thrust::device_vector<float> rates(r, r + n), starts(start, start + n), exponents(n);
    auto orbit = [steps] __host__ __device__(float r, float x) {
        float sum = 0;
        for (int step = 0; step < steps; step++) {
            x = r * x * (1 - x);
            sum += logf(fabsf(r - 2 * r * x));
        }
        return sum / steps;
    };
    while (again())
        thrust::transform(thrust::cuda::par_nosync, rates.begin(), rates.end(), starts.begin(),
                          exponents.begin(), orbit);
    thrust::copy(exponents.begin(), exponents.end(), exponent);
}

// count: add
void run_add(int n, float *a, float *b, float *c)
{
    thrust::device_vector<float> left(a, a + n), right(b, b + n), sums(n);
    while (again())
        thrust::transform(thrust::cuda::par_nosync, left.begin(), left.end(), right.begin(),
                          sums.begin(), cuda::std::plus<float>());
    thrust::copy(sums.begin(), sums.end(), c);
}

// count: sum
#include <thrust/reduce.h>

float run_sum(int n, float *values)
{
    thrust::device_vector<float> vector(n);
    float total = 0;
    while (again()) {
        thrust::copy(values, values + n, vector.begin());
        total = thrust::reduce(vector.begin(), vector.end());
    }
    return total;
}

// count: none
void wait_for_device()
{
    cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(status));
}
