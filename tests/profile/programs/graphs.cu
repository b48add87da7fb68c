// Graphs that CUPTI finds hard to trace. Each is made first, and launched in the profiler's window.
#include "common.cuh"

#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <string>

const int count = 1 << 16;
const int turns = 10;
const cudaStream_t stream = cudaStreamPerThread;
static cudaGraphExec_t ready;

__global__ void count_down(cudaGraphConditionalHandle handle, float *taken)
{
    for (long long start = clock64(); clock64() - start < 200000;) {}
    *taken = *taken + 1 < turns ? *taken + 1 : 0;
    cudaGraphSetConditional(handle, *taken > 0);
}

extern "C" void make_loop()
{
    float *taken = device_zeros(1);
    cudaGraph_t graph;
    check(cudaGraphCreate(&graph, 0));
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    check(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                           cudaGraphCondAssignDefault));
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    cudaGraphNode_t node;
#if CUDART_VERSION >= 13000
    check(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
#else
    check(cudaGraphAddNode(&node, graph, nullptr, 0, &loop));
#endif
    check(cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr,
                                        0, cudaStreamCaptureModeGlobal));
    count_down<<<1, 1, 0, stream>>>(loop.conditional.handle, taken);
    check(cudaStreamEndCapture(stream, nullptr));
    check(cudaGraphInstantiate(&ready, graph, 0));
}

extern "C" void make_chain()
{
    float *x = device_zeros(count);
    cudaGraph_t graph;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int turn = 0; turn < turns; turn++)
        iterate<<<count / 256, 256, 0, stream>>>(x, count, 10000);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&ready, graph, 0));
}

extern "C" void launch()
{
    check(cudaGraphLaunch(ready, stream));
    check(cudaStreamSynchronize(stream));
}

int main(int, char **arguments)
{
    if (std::string(arguments[1]) == "loop")
        make_loop();
    else
        make_chain();
    for (int window = 0; window < atoi(arguments[2]); window++) {
        check(cudaProfilerStart());
        nvtxRangePushA(("window " + std::to_string(window)).c_str());
        launch();
        nvtxRangePop();
        check(cudaProfilerStop());
    }
}
