// A block that is too large. With an argument, the program notices.
#include "common.cuh"

int main(int argument_count, char **)
{
    const int count = 2048;
    float *x = device_zeros(count);
    iterate<<<1, count>>>(x, count, 1);
    if (argument_count > 1 && cudaGetLastError() != cudaSuccess)
        iterate<<<count / 256, 256>>>(x, count, 1);
    cudaDeviceSynchronize();
}
