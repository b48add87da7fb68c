// What the test programs share.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

inline void check(cudaError_t result)
{
    if (result == cudaSuccess)
        return;
    fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(result));
    exit(1);
}

// Steps of the logistic map: as much arithmetic as a test wants.
__global__ void iterate(float *x, int count, int steps)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    float value = x[i] + 0.25f;
    for (int step = 0; step < steps; step++)
        value = 3.5f * value * (1.0f - value);
    x[i] = value - 0.25f;
}

inline float *device_zeros(int count)
{
    float *x;
    check(cudaMalloc(&x, count * sizeof *x));
    check(cudaMemset(x, 0, count * sizeof *x));
    return x;
}

inline void print_checksum(const void *device_words, int count)
{
    unsigned *words = new unsigned[count];
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(words, device_words, count * sizeof *words, cudaMemcpyDefault));
    unsigned checksum = 0;
    for (int i = 0; i < count; i++)
        checksum = checksum * 31 + words[i];
    printf("%08x\n", checksum);
    delete[] words;
}
