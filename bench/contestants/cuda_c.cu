// CUDA C: kernels and the runtime API.
#include "runner.h"

// count: all
#include <cstdio>
#include <cstdlib>

static void must(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

// count: lyapunov
__global__ void orbit(int n, int steps, const float *rates, const float *start, float *exponent)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float r = rates[i], x = start[i], sum = 0;
    for (int step = 0; step < steps; step++) {
        x = r * x * (1 - x);
        sum += logf(fabsf(r - 2 * r * x));
    }
    exponent[i] = sum / steps;
}

void run_lyapunov(int n, int steps, float *r, float *start, float *exponent)
{
    size_t bytes = n * sizeof(float);
    float *memory;
    must(cudaMalloc(&memory, 3 * bytes));
    must(cudaMemcpy(memory, r, bytes, cudaMemcpyHostToDevice));
    must(cudaMemcpy(memory + n, start, bytes, cudaMemcpyHostToDevice));
    while (again())
        orbit<<<(n + 255) / 256, 256>>>(n, steps, memory, memory + n, memory + 2 * n);
    must(cudaGetLastError());
    must(cudaMemcpy(exponent, memory + 2 * n, bytes, cudaMemcpyDeviceToHost));
    must(cudaFree(memory));
}

// count: add
__global__ void add(int n, const float *a, const float *b, float *c)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

void run_add(int n, float *a, float *b, float *c)
{
    size_t bytes = n * sizeof(float);
    float *memory;
    must(cudaMalloc(&memory, 3 * bytes));
    must(cudaMemcpy(memory, a, bytes, cudaMemcpyHostToDevice));
    must(cudaMemcpy(memory + n, b, bytes, cudaMemcpyHostToDevice));
    while (again())
        add<<<(n + 255) / 256, 256>>>(n, memory, memory + n, memory + 2 * n);
    must(cudaGetLastError());
    must(cudaMemcpy(c, memory + 2 * n, bytes, cudaMemcpyDeviceToHost));
    must(cudaFree(memory));
}

// count: sum
#include <cub/block/block_reduce.cuh>

__global__ void block_sum(int n, const float *values, float *total)
{
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += 256)
        sum += values[i];
    sum = cub::BlockReduce<float, 256>().Sum(sum);
    if (threadIdx.x == 0)
        *total = sum;
}

float run_sum(int n, float *values)
{
    float *memory, total = 0;
    must(cudaMalloc(&memory, (n + 1) * sizeof(float)));
    while (again()) {
        must(cudaMemcpyAsync(memory, values, n * sizeof(float), cudaMemcpyHostToDevice));
        block_sum<<<1, 256>>>(n, memory, memory + n);
        must(cudaMemcpy(&total, memory + n, sizeof total, cudaMemcpyDeviceToHost));
    }
    must(cudaGetLastError());
    must(cudaFree(memory));
    return total;
}

// count: none
void wait_for_device()
{
    must(cudaDeviceSynchronize());
}
