// The sum of the first `wanted` values, by one block of 1024 threads.
// warpwatch: wanted=1000 --grid 1 --block 1024

__device__ float warp_sum(float value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

__global__ void first_sum(int wanted, const float *values, float *total)
{
    __shared__ float warp_sums[32];
    float sum = 0;
    for (int i = threadIdx.x; i < wanted; i += blockDim.x)
        sum += values[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        warp_sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32)
        sum = warp_sum(warp_sums[threadIdx.x]);
    if (threadIdx.x == 0)
        *total = sum;
}
