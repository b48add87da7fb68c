// A pipeline in which one warp copies and two others read.
// warpwatch: --block 96 --grid 2 -n 192 results=zeros@1*192
#include "record.h"
#include <cooperative_groups.h>
#include <cuda/pipeline>

namespace cg = cooperative_groups;

__global__ void pipeline_roles(const int *as, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    __shared__ int stages[2][32];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    bool produces = threadIdx.x >= 64;
    auto role = produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer;
    auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state, role);
    unsigned lane = threadIdx.x % 32;
    long long total = a;
    for (int round = 0; round < 5; round++) {
        if (produces) {
            pipe.producer_acquire();
            cuda::memcpy_async(&stages[round % 2][lane], &as[32 * round + lane], sizeof(int), pipe);
            pipe.producer_commit();
        } else {
            pipe.consumer_wait();
            total += stages[round % 2][31 - lane] * (round + 1LL);
            pipe.consumer_release();
        }
    }
    out << total; // a + (rank < 64) * sum(a[32 * k + 31 - lane] * (k + 1) for k in range(5))
}
