// Loads, launches and unloads so many kernels, each of a new name, in the way that is named. Only
// the launches are in the profiler's window.
#define CUDA_ENABLE_DEPRECATED
#include "common.cuh"

#include <cuda.h>
#include <cuda_profiler_api.h>
#include <string>

static void check_driver(CUresult result) { check((cudaError_t)result); }

static void launch(CUfunction kernel, CUstream stream)
{
    check_driver(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr));
}

static void launch_in_graph(CUfunction kernel)
{
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    launch(kernel, cudaStreamPerThread);
    check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    check(cudaGraphInstantiate(&ready, graph, 0));
    check(cudaGraphLaunch(ready, cudaStreamPerThread));
    check(cudaGraphExecDestroy(ready));
    check(cudaGraphDestroy(graph));
}

static void launch_the_old_way(CUfunction kernel)
{
    check_driver(cuFuncSetBlockShape(kernel, 1, 1, 1));
    check_driver(cuLaunchGrid(kernel, 1, 1));
}

static void use_module(const std::string &ptx, const std::string &name, const std::string &way)
{
    CUmodule module;
    CUfunction kernel;
    check_driver(cuModuleLoadData(&module, ptx.c_str()));
    check_driver(cuModuleGetFunction(&kernel, module, name.c_str()));
    check(cudaProfilerStart());
    if (way == "graph")
        launch_in_graph(kernel);
    else if (way == "legacy")
        launch_the_old_way(kernel);
    else
        launch(kernel, nullptr);
    check(cudaDeviceSynchronize());
    check(cudaProfilerStop());
    if (way == "context")
        check(cudaDeviceReset());
    else
        check_driver(cuModuleUnload(module));
}

static void use_runtime(const std::string &ptx, const std::string &name)
{
    CUlibrary library;
    CUkernel kernel;
    check_driver(
        cuLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    check_driver(cuLibraryGetKernel(&kernel, library, name.c_str()));
    check(cudaProfilerStart());
    check(cudaLaunchKernel((const void *)kernel, dim3(1), dim3(1), nullptr, 0, nullptr));
    check(cudaDeviceSynchronize());
    check(cudaProfilerStop());
    check_driver(cuLibraryUnload(library));
}

int main(int, char **arguments)
{
    std::string way = arguments[1];
    for (int turn = 0; turn < atoi(arguments[2]); turn++) {
        std::string name = "turn_" + std::to_string(turn);
        std::string ptx = ".version 7.0\n.target sm_50\n.address_size 64\n"
                          ".visible .entry " + name + "() { ret; }";
        check(cudaSetDevice(0));
        if (way == "runtime")
            use_runtime(ptx, name);
        else
            use_module(ptx, name, way);
    }
}
