// A sum in two launches: each block adds up its share, and then one block adds up the blocks' sums.
// warpwatch: -k sum_blocks n=1M --grid 240 --shared 4*block partial=zeros@grid total=zeros@1
// warpwatch: --then 'sum_blocks in=partial partial=total n=previous.grid --grid 1'
// warpwatch: --reference sum_on_host --ignore partial --print total

// The block size must be a power of two.
__global__ void sum_blocks(const float *in, float *partial, int n)
{
    extern __shared__ float sums[];
    float own = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        own += in[i];
    sums[threadIdx.x] = own;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        partial[blockIdx.x] = sums[0];
}

void sum_on_host(const float *in, float *total, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[i];
    *total = (float)sum;
}
