// Two kernels, of which the first makes the second's input. Arguments say how main() behaves.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#define BLOCK 32
#define ROUNDS 50

__global__ void prepare(float *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] += 1;
}

__global__ void reverse(const float *x, float *y, int n)
{
    __shared__ float kept[BLOCK];
    int i = blockIdx.x * BLOCK + threadIdx.x;
    kept[BLOCK - 1 - threadIdx.x] = i < n ? x[i] : 0;
    __syncthreads();
    float value = kept[BLOCK - 1 - threadIdx.x];
    for (int round = 0; round < ROUNDS; round++) value = value < 0 ? x[round] : value;
    if (i < n) y[i] = 2 * value;
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
    int n = 100;
    if (FILE *file = fopen("size.txt", "r"))
        if (fscanf(file, "%d", &n) != 1) return 2;
    if (!strcmp(mode, "quit")) return 3;
    float *x, *y;
    timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    srand(now.tv_nsec);
    cudaMallocManaged(&x, n * sizeof(float));
    cudaMalloc(&y, n * sizeof(float));
    for (int i = 0; i < n; i++) x[i] = strcmp(mode, "random") ? i : rand() % 1000;
    prepare<<<(n + 63) / 64, strcmp(mode, "refused") ? 64 : 2048>>>(x, n);
    if (!strcmp(mode, "warm")) reverse<<<1, BLOCK>>>(x, y, 1);
    do
        reverse<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(x, y, n);
    while (!strcmp(mode, "endless"));
    if (!strcmp(mode, "crash")) abort();
    return cudaDeviceSynchronize();
}
