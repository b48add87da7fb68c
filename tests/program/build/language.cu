// The ways in which programs write kernels, launches and variables. Each line of output is a case.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstring>
#include <cuda_fp16.h>
#include <curand_kernel.h>

using namespace std;

static int *out;

static void show(const char *name)
{
    cudaError_t error = cudaDeviceSynchronize();
    int value = -1;
    cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
    printf("%s %d%s\n", name, value, error || cudaGetLastError() ? " failed" : "");
    cudaMemset(out, 0, sizeof value);
}

__global__ void set(int *p, int value = 7) { *p = value; }
__global__ void set(int *p, float value) { *p = int(value * 10); }
extern "C" __global__ void in_c(int *p, int, const float[], void (*)(int)) { *p = 3; }
__global__ void same(int *same) { *same = 4; }

namespace outer {
namespace {
template <class T, int Count = 1 << 2, class = void> __global__ void sized(int *p, const T *const __restrict__)
{
    *p = sizeof(T) * Count;
}
} // namespace
__global__ void later(int *p);
} // namespace outer
__global__ void outer::later(int *p) { *p = 5; }

template <int N> __global__ void special(int *p) { *p = N; }
template <> __global__ void special<2>(int *p) { *p = 200; }
template <class... T> __global__ void sum(int *p, T... terms) { *p = (0 + ... + terms); }
template <class F> __global__ void apply(int *p, F function) { function(p); }
template <class T> void from_template(T value) { sum<T, T><<<1, 1>>>(out, value, value); }
#define LAUNCH(kernel, ...) kernel<<<dim3(1, 1), 8 >> 3>>>(__VA_ARGS__)

struct owner {
    int *data;
    owner() : data(out) {}
    owner(const owner &other) : data(other.data) { printf("%s", ""); }
    ~owner() { fflush(stdout); }
    __device__ void put(int value) const;
};
__device__ void owner::put(int value) const { *data = value; }
__global__ void by_value(owner object) { object.put(9); }

struct shape {
    __device__ virtual int corners() const { return 3; }
    virtual void describe() const { fputs("a shape", stdout); }
};
struct square : shape {
    __device__ int corners() const override { return 4; }
};
__global__ void count_corners(int *p, bool is_square)
{
    shape *made = is_square ? new square : new shape;
    *p = made->corners();
    delete made;
}

__host__ __device__ int side()
{
#ifdef __CUDA_ARCH__
    return 1;
#else
    return 2;
#endif
}
__global__ void on_side(int *p) { *p = side(); }

__constant__ int weights[2] = {1, 2}, bias;
namespace outer {
static __device__ int counter = 10;
}
__managed__ int shared_total = 5;
__global__ void variables(int *p, int *total)
{
    *p = weights[1] + bias + outer::counter++;
    shared_total += 1;
    *total += 10;
}

__device__ void wait_for_all() { __syncthreads(); }
__global__ void __launch_bounds__(64) reverse(int *p)
{
    extern __shared__ int cells[];
    __shared__ int extra[3];
    cells[threadIdx.x] = extra[threadIdx.x % 3] = threadIdx.x;
    wait_for_all();
    if (threadIdx.x == 0)
        *p = cells[blockDim.x - 1] + (extra[1] < 0);
}

__global__ void saturate(int *p, float huge, int count) { *p = ((int)huge == INT_MAX) + (2 << count); }
__global__ void maths(int *p, float x)
{
    half two = __float2half(2);
    *p = min(abs(x), NAN) * 10 + rsqrtf(0.25f) + float(two * two) + std::sqrt(x * x);
}
__global__ void draw(int *p)
{
    curandState state;
    curand_init(1234, 1, 0, &state);
    *p = curand(&state) % 1000;
}
__global__ void tile_sum(int *p)
{
    auto tile = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
    int value = 1;
#pragma unroll 5
    for (int step = 16; step > 0; step /= 2)
        value += tile.shfl_xor(value, step);
    *p = value;
}
__global__ void old_warp(int *p)
{
    if (threadIdx.x >= 8)
        return;
    int value = __shfl_down(int(threadIdx.x), 3) + __popc(__ballot(1)) * 10;
    if (threadIdx.x == 0)
        *p = value;
}
__global__ void speak() { printf("speak %d\n", threadIdx.x + 1); }
__global__ void insist(int value) { assert(value > 0); }
__device__ int never_called(int x)
{
    asm("add.s32 %0, %0, 1;" : "+r"(x));
    return x;
}

int main()
{
    cudaMalloc(&out, sizeof *out);
    set<<<1, 1>>>(out), show("default");
    set << <1, 1 >> > (out, 1.5f), show("overload");
    in_c<<<1, 1, 0, 0>>>(out, 0, nullptr, nullptr), show("unnamed");
    same<<<1, 1>>>(out), show("same");
    ::outer::sized<double><<<1, 1>>>(out, nullptr), show("template");
    outer::later<<<1, 1>>>(out), show("later");
    void (*table[])(int *) = {special<1>, special<2>};
    table[1]<<<1, 1>>>(out), show("table");
    if (out)
        (*table[0])<<<1, 1>>>(out), show("pointer");
    LAUNCH(sum, out, 1, 2.5, 'a'), show("pack");
    from_template(21), show("from_template");
    int captured = 30;
    apply<<<1, 1>>>(out, [=] __device__(int *p) { *p = captured + blockDim.x; }), show("lambda");
    apply<<<1, 4>>>(out, [] __device__(int *p) { *p = __syncthreads_count(1); }), show("waiting");
    by_value<<<1, 2>>>(owner()), show("object");
    count_corners<<<1, 1>>>(out, true), show("virtual");
    on_side<<<1, 1>>>(out), show(side() == 2 ? "side" : "wrong");
    cudaMemcpyToSymbol(bias, &captured, sizeof captured);
    variables<<<1, 1>>>(out, &shared_total), show("variables");
    cudaMemcpyFromSymbol(&captured, outer::counter, sizeof captured);
    printf("symbols %d %d\n", captured, shared_total);
    ::reverse<<<1, 64, 256>>>(out), show("shared");
    cudaFuncAttributes facts;
    cudaFuncGetAttributes(&facts, ::reverse);
    printf("attributes %zu %d\n", facts.sharedSizeBytes, facts.maxThreadsPerBlock);
    saturate<<<1, 1>>>(out, 1e20f, 32), show("saturate");
    maths<<<1, 1>>>(out, -1.5f), show("maths");
    printf("host_half %g\n", __half2float(__float2half(0.1f)));
    draw<<<1, 1>>>(out), show("draw");
    tile_sum<<<1, 32>>>(out), show("tile");
    old_warp<<<1, 32>>>(out), show("old_warp");
    speak<<<1, 1>>>();
    insist<<<1, 1>>>(0);
    printf("assert %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
