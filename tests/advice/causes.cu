// A comment marks the first cause of each slow kernel. The others are well written.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_fp16.h>
#include <vector>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define AT(array, row, column) array[(size_t)(row) * side + (column)]

constexpr int side = 256, n = side * side;

struct Ray { float origin[3], direction[3], length, weight; };

__global__ void column_major(const float *in, float *out)
{
    int row = INDEX, column = blockIdx.y * blockDim.y + threadIdx.y;
    AT(out, row, column) = 2 * AT(in, row, column); // uncoalesced: swap the roles of x and y
}

__global__ void row_each(const float *in, float *out)
{
    const float *row = in + INDEX * side;
    float most = row[0];
    for (const float *next = row + 1; next < row + side; ++next)
        most = max(most, *next); // uncoalesced: give that to a whole warp
    out[INDEX] = most;
}

__global__ void one_field(Ray *rays)
{
    rays[INDEX].length *= 2; // uncoalesced: an array of structs
}

__global__ void four_each(const float *in, float *out)
{
    int i = 4 * INDEX;
    out[i] = in[i], out[i + 1] = in[i + 1], out[i + 2] = in[i + 2], out[i + 3] = in[i + 3]; // uncoalesced: as one vector
}

__global__ void scattered(const float *in, const unsigned *order, float *out)
{
    out[order[INDEX] % n] = in[INDEX]; // uncoalesced: the addresses are scattered
}

__global__ void private_rows(const float *in, float *out)
{
    __shared__ float rows[64][32];
    for (int k = 0; k < 32; k++)
        rows[threadIdx.x][k * 5 % 32] = in[k * 2048 + INDEX]; // bank-conflict: pad each row to 33
    __syncthreads();
    out[INDEX] = rows[threadIdx.x / 32][threadIdx.x % 32];
}

__global__ void rows_of_shorts(const unsigned *in, unsigned *out)
{
    __shared__ short rows[32][64];
    rows[threadIdx.x % 32][threadIdx.x / 32] = in[INDEX]; // bank-conflict: pad each row to 66
    __syncthreads();
    out[INDEX] = rows[0][threadIdx.x / 32];
}

__global__ void doubled_index(const int *in, int *out)
{
    extern __shared__ int sums[];
    sums[threadIdx.x] = in[INDEX];
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        unsigned place = 2 * step * threadIdx.x;
        if (place < blockDim.x)
            sums[place] += sums[place + step]; // bank-conflict: neighbouring elements
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

__global__ void shorts(const short *in, short *out)
{
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        out[i] = in[i] >> 1; // narrow-access: take 8 neighbouring elements
}

__device__ void count_one(int *counter) { atomicAdd(counter, 1); } // atomic-contention: its own copy

__global__ void few_bins(const unsigned *in, int *bins) { count_one(&bins[in[INDEX] % 8]); }

__global__ void atomic_a_warp(const float *in, float *total)
{
    float sum = in[INDEX];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum); // atomic-contention: let one thread make the atomic
}

__global__ void sum_of_each_row(const float *in, float *sums)
{
    atomicAdd(&sums[blockIdx.x], in[INDEX]); // atomic-contention: where one would do
}

__global__ void shared_bins(const unsigned *in, float *out)
{
    __shared__ float bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[in[INDEX] % 4], 1); // atomic-contention: keep several copies
    __syncthreads();
    out[INDEX] = bins[threadIdx.x];
}

__global__ void shared_total(const float *in, float *out)
{
    __shared__ float total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    atomicAdd(&total, in[INDEX]); // atomic-contention: 32 lanes of a warp
    __syncthreads();
    if (threadIdx.x == 0)
        out[blockIdx.x] = total;
}

__global__ void odd_and_even(const float *in, float *out)
{
    float x = in[INDEX];
    if (threadIdx.x % 2)
        for (int k = 0; k < 100; k++) x = x * x * 0.5f + sqrtf(x); // divergence: 16 of a warp's 32
    else
        for (int k = 0; k < 50; k++) x = x * 0.5f + 0.25f;
    out[INDEX] = x;
}

__global__ void uneven_loops(const unsigned *in, unsigned *out)
{
    unsigned state = in[INDEX], turns = state % 16 ? 20 : 1000;
    while (turns--) state = (state ^ state >> 7) * 2654435761u + 1; // divergence: lanes are active
    out[INDEX] = state;
}

__global__ void one_thread_sums(const float *in, float *out)
{
    __shared__ float values[256];
    values[threadIdx.x] = in[INDEX];
    __syncthreads();
    float sum = 0;
    for (int k = 0; threadIdx.x == 0 && k < 256; k++) sum += values[k]; // divergence: share this work
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}

__global__ void long_filter(const float *in, float *out)
{
    float sum = 0;
    for (int k = 0; k < 33; k++)
        sum += in[INDEX + k]; // low-reuse: each byte of `in` 29 times
    out[INDEX] = sum;
}

__global__ void long_polynomial(const float *in, const float *terms, float *out)
{
    float x = in[INDEX], sum = 0;
    for (int k = 0; k < 32; k++)
        sum = sum * x + terms[k]; // low-reuse: put them in __constant__ memory
    out[INDEX] = sum;
}

__global__ void parameters_in_memory(const float *in, const float *p, float *out)
{
    float x = in[INDEX];
    float low = ((((p[0] * x + p[1]) * x + p[2]) * x + p[3]) * x + p[4]) * x + p[5];
    out[INDEX] = low + ((((p[6] * x + p[7]) * x + p[8]) * x + p[9]) * x + p[10]) * x + p[11];
}

__global__ void shared_counter(const unsigned *in, unsigned *places)
{
    __shared__ unsigned count;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    places[INDEX] = in[INDEX] + atomicAdd(&count, 1);
}

__global__ void selections(const float *in, float *out)
{
    float x = in[INDEX];
    for (int k = 0; k < 16; k++)
        x = (threadIdx.x >> k % 5 & 1) ? fminf(x, k) : fmaxf(x, -k);
    out[INDEX] = x;
}

__global__ void quantiles(const float *in, float *out) { out[INDEX] = normcdfinvf(in[INDEX]); }

__global__ void whole_warps_branch(const float *in, float *out)
{
    float x = in[INDEX];
    if (threadIdx.x / 32 % 2)
        for (int k = 0; k < 100; k++) x = x * x * 0.5f + sqrtf(x);
    out[INDEX] = x;
}

// Each lane skips other turns, so its nth access is not in the same request as another lane's.
__global__ void skipped_turns(const float *in, float *out)
{
    float sum = 0;
    for (int k = 0; k < 32; k++)
        if (k != threadIdx.x % 32)
            sum += in[k * 2048 + INDEX];
    out[INDEX] = sum;
}

__global__ void halving_tree(const float *in, float *total)
{
    __shared__ float sums[256];
    sums[threadIdx.x] = in[INDEX];
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(total, sums[0]);
}

__global__ void vector_fields(const float *in, float *out)
{
    const float4 &from = reinterpret_cast<const float4 *>(in)[INDEX];
    float4 &to = reinterpret_cast<float4 *>(out)[INDEX];
    to.x = from.w, to.y = from.z, to.z = from.y, to.w = from.x;
}

__global__ void paired_halves(const __half2 *in, __half2 *out)
{
    out[INDEX] = __hfma2(in[INDEX], in[INDEX], __float2half2_rn(1));
}

__constant__ float taps[16];

__global__ void staged_filter(const float *in, float *out)
{
    __shared__ float staged[256 + 16];
    auto block = cooperative_groups::this_thread_block();
    cooperative_groups::memcpy_async(block, staged, in + blockIdx.x * 256, sizeof staged);
    cooperative_groups::wait(block);
    float sum = 0;
    for (int k = 0; k < 16; k++)
        sum += taps[k] * staged[threadIdx.x + k];
    out[INDEX] = sum;
}

template <class T> T *upload(T (*value)(unsigned))
{
    std::vector<T> values(n + 64);
    for (unsigned i = 0; i < values.size(); i++)
        values[i] = value(i);
    T *array;
    cudaMalloc(&array, values.size() * sizeof(T));
    cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return array;
}

int main()
{
    float *in = upload<float>([](unsigned i) { return i % 97 / 97.0f; });
    float *out = upload<float>([](unsigned) { return 0.0f; });
    unsigned *mixed = upload<unsigned>([](unsigned i) { return (i * 40503 ^ i * 40503 % n >> 8) % n; });
    column_major<<<dim3(8, 32), dim3(32, 8)>>>(in, out);
    row_each<<<4, 64>>>(in, out);
    one_field<<<32, 256>>>((Ray *)out);
    four_each<<<16, 256>>>(in, out);
    scattered<<<64, 256>>>(in, mixed, out);
    private_rows<<<32, 64>>>(in, out);
    rows_of_shorts<<<8, 256>>>(mixed, (unsigned *)out);
    doubled_index<<<32, 256, 1024>>>((int *)mixed, (int *)out);
    shorts<<<16, 256>>>((short *)mixed, (short *)out);
    few_bins<<<64, 256>>>(mixed, (int *)out);
    atomic_a_warp<<<64, 256>>>(in, out);
    sum_of_each_row<<<16, 256>>>(in, out);
    shared_bins<<<8, 256>>>(mixed, out);
    shared_total<<<32, 256>>>(in, out);
    odd_and_even<<<8, 256>>>(in, out);
    uneven_loops<<<8, 256>>>(mixed, (unsigned *)out);
    one_thread_sums<<<16, 256>>>(in, out);
    long_filter<<<16, 256>>>(in, out);
    long_polynomial<<<8, 256>>>(in, (float *)mixed, out);
    parameters_in_memory<<<32, 256>>>(in, (float *)mixed, out);
    shared_counter<<<8, 256>>>(mixed, (unsigned *)out);
    selections<<<8, 256>>>(in, out);
    quantiles<<<16, 256>>>(in, out);
    whole_warps_branch<<<8, 256>>>(in, out);
    skipped_turns<<<8, 256>>>(in, out);
    halving_tree<<<128, 256>>>(in, out);
    vector_fields<<<32, 256>>>(in, out);
    paired_halves<<<32, 256>>>((__half2 *)in, (__half2 *)out);
    staged_filter<<<32, 256>>>(in, out);
    return cudaDeviceSynchronize();
}
