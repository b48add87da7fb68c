// Ten launches, then the ending that the argument names.
#include "common.cuh"

#include <csignal>
#include <cuda_profiler_api.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

const int count = 1 << 20;

__global__ void stray(float *nowhere) { *nowhere = 1; }

static void launch(float *x, int times, int steps = 100)
{
    for (int i = 0; i < times; i++)
        iterate<<<count / 256, 256>>>(x, count, steps);
}

static int fork_and_use_cuda(float *x)
{
    pid_t child = fork();
    if (child == 0)
        exit(cudaMalloc(&x, 4) == cudaSuccess ? 1 : 0);
    int ending;
    waitpid(child, &ending, 0);
    launch(x, 5);
    check(cudaDeviceSynchronize());
    return ending;
}

int main(int, char **arguments)
{
    std::string ending = arguments[1];
    float *x = device_zeros(count);
    launch(x, 10);
    if (ending == "unsynchronised") {
        launch(x, 1, 500000);
        return 0;
    }
    check(cudaDeviceSynchronize());
    if (ending == "window") {
        check(cudaProfilerStart());
        launch(x, 3);
        check(cudaProfilerStop());
        launch(x, 4);
        return cudaDeviceSynchronize();
    }
    if (ending == "fork")
        return fork_and_use_cuda(x);
    if (ending == "reset")
        return cudaDeviceReset();
    if (ending == "rank") {
        launch(x, 10 * atoi(getenv("OMPI_COMM_WORLD_RANK")), 10000);
        return cudaDeviceSynchronize();
    }
    usleep(200000);
    if (ending == "fault" || ending == "fatal-fault") {
        stray<<<1, 1>>>(nullptr);
        bool has_failed = cudaDeviceSynchronize() != cudaSuccess;
        if (ending == "fault")
            return has_failed;
    }
    if (ending == "abort" || ending == "fatal-fault")
        abort();
    if (ending == "interrupt")
        raise(SIGINT);
    while (ending == "never")
        pause();
    _exit(7);
}
