// Thrust's algorithms among kernels. It prints what they give.
#include <cstdio>
#include <cstring>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

__constant__ int offset;

__global__ void scramble(int *values) { values[threadIdx.x] = threadIdx.x * 5 % 8; }

struct is_odd {
    __device__ bool operator()(int value) const { return value % 2; }
};

void show(const char *name, const thrust::host_vector<int> &values)
{
    printf("%s", name);
    for (int value : values)
        printf(" %d", value);
    printf("\n");
}

int main(int argc, char **argv)
{
    int *raw;
    cudaMalloc(&raw, 8 * sizeof(int));
    if (argc > 1)
        return thrust::reduce(thrust::device, raw, raw + 8) == 12345;

    thrust::device_vector<int> values(8);
    scramble<<<1, 8>>>(thrust::raw_pointer_cast(values.data()));
    thrust::sort(values.begin(), values.end(), [] __device__(int a, int b) { return a > b; });
    show("sorted", values);

    int hundred = 100;
    cudaMemcpyToSymbol(offset, &hundred, sizeof hundred);
    thrust::device_ptr<int> wrapped(raw);
    thrust::transform(values.begin(), values.end(), wrapped,
                      [] __device__(int value) { return value + offset; });
    values[0] = wrapped[7];
    values[1] = 50;
    thrust::exclusive_scan(values.begin(), values.end(), values.begin());
    show("scanned", values);
    values.erase(thrust::copy_if(wrapped, wrapped + 8, values.begin(), is_odd()), values.end());
    show("odd", values);

    // One running sum would lose every term.
    thrust::constant_iterator<float> ones(1);
    printf("sum %.0f\n", thrust::reduce(thrust::device, ones, ones + 1000, 16777216.0f));
    cudaFree(raw);
}
