// Launches that are hard to capture, by the name that is given. Prints a checksum of the result.
#include "common.cuh"

#include <algorithm>
#include <future>
#include <string>

constexpr int count = 1 << 18;

__constant__ float scale;
__device__ int blocks_seen;

__device__ int thread_number()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void follow(float *const *rows, float *out)
{
    out[thread_number()] = rows[0][thread_number()] + 1;
}

__global__ void sample(cudaTextureObject_t image, float *out)
{
    out[thread_number()] = tex1Dfetch<float>(image, thread_number()) + 1;
}

__global__ void scale_up(float *out)
{
    out[thread_number()] = scale * thread_number();
}

// Its array does not depend on the shape, but its variable does.
__global__ void count_blocks(float *out)
{
    out[thread_number()] = thread_number();
    if (threadIdx.x == 0)
        atomicAdd(&blocks_seen, 1);
}

__global__ void stamp(unsigned *out)
{
    out[thread_number()] = clock();
}

// Right only with blocks of one thread. Larger ones leave most of it unwritten, and are faster.
__global__ void by_block(const float *in, float *out)
{
    if (blockIdx.x < count)
        out[blockIdx.x] = in[blockIdx.x];
}

// Any block size gives the same bytes while `bias` is zero, and only then.
__global__ void add_bias(const float *in, const float *bias, float *out)
{
    out[thread_number()] = in[thread_number()] + bias[blockIdx.x];
}

struct field {
    const float *centre;
    int length;
    const float *bias;
};

// All in one allocation, with a halo below `centre` and a null pointer.
__global__ void smooth(field in, float *out)
{
    int i = thread_number();
    if (i < in.length)
        out[i] = in.centre[i - 1] + in.centre[i + 1] + (in.bias ? *in.bias : 1);
}

__global__ void widen(double *out)
{
    out[thread_number()] += 0.1 * thread_number();
}

static float *device_values(int length)
{
    float *values = device_zeros(length);
    float *host = new float[length];
    for (int i = 0; i < length; i++)
        host[i] = 0.5f + i % 13;
    check(cudaMemcpy(values, host, length * sizeof *host, cudaMemcpyDefault));
    delete[] host;
    return values;
}

static cudaTextureObject_t texture_of(float *values)
{
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {values, cudaCreateChannelDesc<float>(), count * sizeof(float)};
    cudaTextureDesc reading = {};
    cudaTextureObject_t texture;
    check(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
    return texture;
}

static void run_as_graph(float *out)
{
    check(cudaDeviceSynchronize());
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    check(cudaStreamCreate(&stream));
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    iterate<<<count, 1, 0, stream>>>(out, count, 50);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&instance, graph));
    check(cudaGraphLaunch(instance, stream));
    check(cudaStreamSynchronize(stream));
}

// The second launch queues behind work that only this thread can end, and only afterwards.
static void launch_behind_gate(float *out)
{
    iterate<<<count, 1>>>(out, count, 50);
    std::promise<void> gate;
    std::future<void> opening = gate.get_future();
    cudaHostFn_t wait = [](void *future) { static_cast<std::future<void> *>(future)->wait(); };
    check(cudaLaunchHostFunc(nullptr, wait, &opening));
    iterate<<<count, 1>>>(out, count, 50);
    gate.set_value();
    check(cudaDeviceSynchronize());
}

int main(int, char **arguments)
{
    std::string name = arguments[1];
    float *in = device_values(2 * count + 64);
    float *out = device_zeros(2 * count);
    if (name == "pointers") {
        float **rows = (float **)device_zeros(2);
        check(cudaMemcpy(rows, &in, sizeof in, cudaMemcpyDefault));
        follow<<<count, 1>>>(rows, out);
    } else if (name == "texture") {
        sample<<<count, 1>>>(texture_of(in), out);
    } else if (name == "constant") {
        const float three = 3;
        check(cudaMemcpyToSymbol(scale, &three, sizeof three));
        scale_up<<<count, 1>>>(out);
    } else if (name == "variable") {
        count_blocks<<<count, 1>>>(out);
    } else if (name == "clock") {
        stamp<<<count, 1>>>((unsigned *)out);
    } else if (name == "stale") {
        check(cudaMemcpy(out, in, count * sizeof *in, cudaMemcpyDefault));
        by_block<<<count, 1>>>(in, out);
    } else if (name == "halo") {
        out = in + count + 32;
        smooth<<<count, 1>>>({in + 16, count, nullptr}, out);
    } else if (name == "small") {
        in = device_values(1100);
        smooth<<<500, 1>>>({in + 16, 500, nullptr}, in + 600);
    } else if (name == "double") {
        widen<<<count, 1>>>((double *)out);
    } else if (name == "zero-bias") {
        add_bias<<<count, 1>>>(in, device_zeros(count), out);
    } else if (name == "grown") {
        iterate<<<1, 1>>>(device_zeros(1), 1, 1);
        iterate<<<count, 1>>>(out, count, 2000);
    } else if (name == "managed") {
        check(cudaMallocManaged(&out, count * sizeof *out));
        std::fill_n(out, count, 0.5f);
        iterate<<<count, 1>>>(out, count, 50);
    } else if (name == "gated") {
        launch_behind_gate(out);
    } else if (name == "warm-up") {
        iterate<<<count, 1>>>(out, count, 1);
        iterate<<<count, 1>>>(out, count, 2000);
    } else {
        run_as_graph(out);
        if (name == "after-graph")
            iterate<<<count, 1>>>(out, count, 50);
    }
    print_checksum(out, name == "clock" ? 0 : count);
}
