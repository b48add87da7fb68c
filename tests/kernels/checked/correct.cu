// Correct kernels, many of which look like the bugs beside them.
// warpwatch: -n 1000 --block 64
#include <cooperative_groups.h>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void guarded(const float *in, float *out, int n)
{
    int i = INDEX;
    if (i < n)
        out[i] = 2 * in[i];
}

__global__ void grid_stride(const float *in, float *out, int n)
{
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        out[i] = in[n - 1 - i];
}

__global__ void stencil_to_the_edges(const float *in, float *out, int n)
{
    int i = INDEX;
    if (i > 0 && i < n - 1)
        out[i] = in[i - 1] + in[i + 1];
}

__global__ void vector_loads(const float *in, float *out, int n)
{
    int i = INDEX;
    if (i < n / 4) {
        float4 four = reinterpret_cast<const float4 *>(in)[i];
        out[i] = four.x + four.y + four.z + four.w;
    }
}

__global__ void reversal(float *out)
{
    __shared__ float tile[64];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];
}

// With: --shared 256
__global__ void dynamic_shared_to_its_last_byte(float *out)
{
    extern __shared__ float cells[];
    cells[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = cells[63 - threadIdx.x];
}

// No barrier before the first round: each thread reads only the two cells that it wrote.
__global__ void reduction_from_own_cells(const float *in, float *out)
{
    __shared__ float sums[128];
    sums[threadIdx.x] = in[threadIdx.x];
    sums[threadIdx.x + 64] = in[threadIdx.x + 64];
    for (int stride = 64; stride > 0; stride /= 2) {
        if (threadIdx.x < stride)
            sums[threadIdx.x] += sums[threadIdx.x + stride];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

__global__ void tiles_between_two_barriers(const float *in, float *out)
{
    __shared__ float tile[64];
    float total = 0;
    for (int round = 0; round < 4; round++) {
        tile[threadIdx.x] = in[round * 64 + threadIdx.x];
        __syncthreads();
        total += tile[63 - threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = total;
}

__global__ void histogram_with_atomics(const int *in, int *out)
{
    __shared__ int bins[8];
    if (threadIdx.x < 8)
        bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[in[threadIdx.x] % 8], 1);
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x % 8];
}

__global__ void all_write_the_same_flag(const float *in, int *out)
{
    __shared__ int found;
    if (threadIdx.x == 0)
        found = 0;
    __syncthreads();
    if (in[threadIdx.x] > 0.5f)
        found = 1;
    __syncthreads();
    out[threadIdx.x] = found;
}

__global__ void neighbouring_bytes(int *out)
{
    __shared__ __align__(4) unsigned char bytes[64];
    bytes[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = reinterpret_cast<int *>(bytes)[threadIdx.x % 16];
}

__global__ void lanes_with_syncwarp(float *out)
{
    __shared__ float tile[64];
    tile[threadIdx.x] = threadIdx.x;
    __syncwarp();
    out[threadIdx.x] = tile[threadIdx.x ^ 1];
}

__global__ void shuffles_then_shared(const float *in, float *out)
{
    __shared__ float warp_sums[2];
    float sum = in[threadIdx.x];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x % 32 == 0)
        warp_sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0)
        out[blockIdx.x] = warp_sums[0] + warp_sums[1];
}

__global__ void half_a_warp_with_its_mask(float *out)
{
    float value = threadIdx.x;
    if (threadIdx.x < 16)
        value = __shfl_xor_sync(0xffff, value, 1);
    __syncthreads();
    out[threadIdx.x] = value;
}

__global__ void barrier_in_a_uniform_branch(float *out)
{
    if (blockIdx.x % 2)
        __syncthreads();
    out[threadIdx.x] = 1;
}

__global__ void tiles_of_a_group(float *out)
{
    __shared__ float cells[64];
    auto block = cooperative_groups::this_thread_block();
    auto tile = cooperative_groups::tiled_partition<8>(block);
    cells[threadIdx.x] = threadIdx.x;
    tile.sync();
    float neighbour = cells[threadIdx.x ^ 7];
    block.sync();
    out[threadIdx.x] = neighbour + cells[63 - threadIdx.x];
}

struct padded {
    char tag;
    double value;
};

__global__ void struct_with_padding(double *out)
{
    __shared__ padded items[64];
    items[threadIdx.x].tag = 1;
    items[threadIdx.x].value = threadIdx.x;
    __syncthreads();
    padded other = items[63 - threadIdx.x];
    out[threadIdx.x] = other.value * other.tag;
}

__constant__ float weights[4] = {1, 2, 3, 4};

__global__ void tables_and_locals(float *out)
{
    const char *word = "text";
    float local[8];
    for (int i = 0; i < 8; i++)
        local[i] = weights[(i + threadIdx.x) % 4] + word[(i + threadIdx.x) % 4];
    out[threadIdx.x] = local[threadIdx.x % 8];
}
