// What the races against CUB, Thrust and cudaMemcpy share. Each prints a line for each round of
// each contestant: its name, and the microseconds of one call.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <functional>
#include <string>
#include <vector>
#include <warpwatch/warpwatch.h>

inline void require(bool holds, const std::string &complaint)
{
    if (!holds) {
        fprintf(stderr, "%s\n", complaint.c_str());
        exit(EXIT_FAILURE);
    }
}

inline void must(ww_status status)
{
    if (status != WW_OK)
        require(false, ww_last_error());
}

inline void must(cudaError_t status)
{
    if (status != cudaSuccess)
        require(false, cudaGetErrorString(status));
}

using work = std::function<void()>;

struct contestant {
    std::string name;
    work call;
    // Spoils the output, calls, and says whether the output is then right.
    std::function<bool(const work &)> is_right;
};

// For work that waits for its own result.
inline double host_microseconds(const work &call, int calls)
{
    int64_t start_ns = ww_host_time_ns();
    for (int i = 0; i < calls; i++)
        call();
    return (ww_host_time_ns() - start_ns) / 1e3 / calls;
}

// For queued work. An untimed call keeps the GPU busy while the first timed one is queued.
inline double device_microseconds(const work &call, int calls)
{
    cudaEvent_t start, stop;
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));
    call();
    must(cudaEventRecord(start));
    for (int i = 0; i < calls; i++)
        call();
    must(cudaEventRecord(stop));
    must(cudaEventSynchronize(stop));
    float milliseconds;
    must(cudaEventElapsedTime(&milliseconds, start, stop));
    must(cudaEventDestroy(start));
    must(cudaEventDestroy(stop));
    return 1e3 * milliseconds / calls;
}

// Each round starts one further on, so that none always follows the same other.
inline void race(const std::vector<contestant> &field, double (*clock)(const work &, int),
                 int rounds, int calls)
{
    for (const contestant &each : field)
        require(each.is_right(each.call), each.name + " is wrong at its first call");
    for (int round = 0; round < rounds; round++) {
        for (size_t turn = 0; turn < field.size(); turn++) {
            const contestant &each = field[(round + turn) % field.size()];
            printf("%s %f\n", each.name.c_str(), clock(each.call, calls));
        }
    }
    for (const contestant &each : field)
        require(each.is_right(each.call), each.name + " is wrong at its last call");
}
