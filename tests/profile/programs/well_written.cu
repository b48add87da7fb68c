// Pinned buffers, two streams, a graph and NVTX ranges, with the time spent in kernels.
#include "common.cuh"

#include <nvtx3/nvToolsExt.h>

const int count = 1 << 22;

static void process_batches(float *host, float *device[2], cudaStream_t streams[2])
{
    for (int batch = 0; batch < 4; batch++) {
        nvtxRangePushA("batch");
        float *part = host + batch * count;
        int turn = batch % 2;
        check(cudaMemcpyAsync(device[turn], part, count * sizeof *part, cudaMemcpyDefault, streams[turn]));
        iterate<<<count / 256, 256, 0, streams[turn]>>>(device[turn], count, 20000);
        check(cudaGetLastError());
        check(cudaMemcpyAsync(part, device[turn], count * sizeof *part, cudaMemcpyDefault, streams[turn]));
        nvtxRangePop();
    }
}

static void replay_graph(float *x, cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int step = 0; step < 3; step++)
        iterate<<<4, 256, 0, stream>>>(x, 1024, 10);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&executable, graph, 0));
    nvtxRangePushA("replay");
    for (int replay = 0; replay < 5; replay++)
        check(cudaGraphLaunch(executable, stream));
    nvtxRangePop();
}

int main()
{
    float *host;
    check(cudaMallocHost(&host, 4 * count * sizeof *host));
    for (int i = 0; i < 4 * count; i++)
        host[i] = (float)(i % 1021) / 4096;
    float *device[2];
    cudaStream_t streams[2];
    for (int i = 0; i < 2; i++) {
        check(cudaMalloc(&device[i], count * sizeof *host));
        check(cudaStreamCreate(&streams[i]));
    }
    process_batches(host, device, streams);
    replay_graph(device[0], streams[0]);
    check(cudaDeviceSynchronize());
}
