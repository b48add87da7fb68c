// Partial sums through warp shuffles.
// warpwatch: n=8Mi --grid 1056 sums=zeros@grid*8

__global__ void sum(int n, const float4 *__restrict__ in, float *__restrict__ sums)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    float total = 0;
    for (int i = first; i < n; i += gridDim.x * blockDim.x) {
        float4 part = in[i];
        total += part.x + part.y + part.z + part.w;
    }
    for (int gap = 16; gap > 0; gap /= 2)
        total += __shfl_down_sync(~0u, total, gap);
    if (threadIdx.x % 32 == 0)
        sums[first / 32] = total;
}
