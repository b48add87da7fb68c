// One kernel relies on its warp's lock step, and another does not.
#include <cstdio>

template <int Step> __device__ int twice(int value) { return value * Step; }

__global__ void warp_sum(int *total)
{
    __shared__ volatile int cells[64];
    int lane = threadIdx.x;
    cells[lane] = twice<2>(lane), cells[lane + 32] = 0;
    for (int step = 16; step > 0; step /= 2)
        cells[lane] += cells[lane + step];
    if (lane == 0)
        *total = cells[0];
}

__global__ void count(int *total) { *total = twice<2>(__syncthreads_count(threadIdx.x < 5)); }

int main()
{
    int *totals;
    cudaMallocManaged(&totals, 2 * sizeof *totals);
    warp_sum<<<1, 32>>>(totals);
    count<<<1, 32>>>(totals + 1);
    cudaDeviceSynchronize();
    printf("%d %d\n", totals[0], totals[1]);
}
