// Kernels with one planted bug each. A comment names the rule and the array on the bug's line.
// warpwatch: -n 1000 --block 64
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void no_guard(float *out)
{
    out[INDEX] = 1; // out-of-bounds out
}

__global__ void one_past_the_end(const float *in, float *out, int n)
{
    int i = INDEX;
    if (i < n)
        out[i] = in[i + 1] - in[i]; // out-of-bounds in
}

__global__ void one_before_the_start(const float *in, float *out, int n)
{
    int i = INDEX;
    if (i < n)
        out[i] = in[i - 1]; // out-of-bounds in
}

__global__ void inclusive_guard(int *counts, int n)
{
    int i = INDEX;
    if (i <= n)
        atomicAdd(&counts[i], 1); // out-of-bounds counts
}

__global__ void far_stray(float *out, int n)
{
    int i = INDEX;
    if (i == 5)
        out[n * 1000000] = 1; // out-of-bounds out
}

__global__ void misaligned_vector(const float *in, float2 *out)
{
    if (INDEX == 0)
        out[0] = *reinterpret_cast<const float2 *>(in + 1); // misaligned in
}

__global__ void static_shared_overrun(float *out)
{
    __shared__ float tile[64];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x + 1]; // out-of-bounds tile
}

__global__ void into_the_next_shared_array(float *out)
{
    __shared__ float first[63], second[64];
    second[threadIdx.x] = 2;
    __syncthreads();
    first[threadIdx.x] = 1; // out-of-bounds first
    __syncthreads();
    out[threadIdx.x] = first[threadIdx.x % 63] + second[threadIdx.x];
}

// With: --shared 252
__global__ void dynamic_shared_overrun(float *out)
{
    extern __shared__ float cells[];
    cells[threadIdx.x] = threadIdx.x; // out-of-bounds cells
    __syncthreads();
    out[threadIdx.x] = cells[0];
}

__device__ float table[16];

__global__ void variable_overrun(float *out)
{
    if (INDEX <= 16)
        table[INDEX] = out[0]; // out-of-bounds table
}

__global__ void missing_barrier(float *out)
{
    __shared__ float tile[64];
    tile[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = tile[63 - threadIdx.x]; // shared-race tile
}

__global__ void reduction_without_barriers(const float *in, float *out)
{
    __shared__ float sums[64];
    sums[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    for (int stride = 32; stride > 0; stride /= 2)
        if (threadIdx.x < stride)
            sums[threadIdx.x] += sums[threadIdx.x + stride]; // shared-race sums
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

__global__ void tile_overwritten_too_soon(const float *in, float *out)
{
    __shared__ float tile[64];
    float total = 0;
    for (int round = 0; round < 4; round++) {
        tile[threadIdx.x] = in[round * 64 + threadIdx.x];
        __syncthreads();
        total += tile[63 - threadIdx.x]; // shared-race tile
    }
    out[threadIdx.x] = total;
}

__global__ void histogram_without_atomics(const int *in, int *out)
{
    __shared__ int bins[8];
    if (threadIdx.x < 8)
        bins[threadIdx.x] = 0;
    __syncthreads();
    bins[in[threadIdx.x] % 8]++; // shared-race bins
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x % 8];
}

__global__ void many_writers(int *out)
{
    __shared__ int winner;
    winner = threadIdx.x; // shared-race winner
    __syncthreads();
    out[threadIdx.x] = winner;
}

__global__ void lanes_without_syncwarp(float *out)
{
    __shared__ float tile[64];
    tile[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = tile[threadIdx.x ^ 1]; // shared-race tile
}

__global__ void syncwarp_across_warps(float *out)
{
    __shared__ float tile[64];
    tile[threadIdx.x] = threadIdx.x;
    __syncwarp();
    out[threadIdx.x] = tile[threadIdx.x ^ 32]; // shared-race tile
}

__global__ void barrier_in_a_branch(float *out)
{
    if (threadIdx.x < 16)
        __syncthreads(); // barrier-divergence
    out[threadIdx.x] = 1;
}

__global__ void a_barrier_in_each_branch(float *out)
{
    if (threadIdx.x % 2) {
        out[threadIdx.x] = 1;
        __syncthreads(); // barrier-divergence
        out[threadIdx.x + 64] = 2;
    } else {
        __syncthreads();
        out[threadIdx.x] = 3;
    }
}

__global__ void barrier_in_an_uneven_loop(float *out)
{
    for (int i = threadIdx.x; i < 100; i += blockDim.x) {
        out[i] = 1;
        __syncthreads(); // barrier-divergence
    }
}

__global__ void lane_outside_its_mask(float *out)
{
    if (threadIdx.x < 17)
        __syncwarp(0xffff); // barrier-divergence
    out[threadIdx.x] = 1;
}

__global__ void shuffle_that_waits_for_a_barrier(float *out)
{
    float value = threadIdx.x;
    if (threadIdx.x < 16)
        value = __shfl_down_sync(0xffffffff, value, 1); // barrier-divergence
    __syncthreads();
    out[threadIdx.x] = value;
}

__global__ void half_written_tile(float *out)
{
    __shared__ float tile[64];
    if (threadIdx.x < 63)
        tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x]; // uninitialised-shared tile
}

__global__ void counter_never_zeroed(int *out)
{
    __shared__ int counter;
    atomicAdd(&counter, 1); // uninitialised-shared counter
    __syncthreads();
    out[threadIdx.x] = counter;
}
