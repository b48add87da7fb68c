// One thread a block.
#include "common.cuh"

int main()
{
    const int count = 1 << 18;
    float *x = device_zeros(count);
    iterate<<<count, 1>>>(x, count, 1000);
    check(cudaDeviceSynchronize());
}
