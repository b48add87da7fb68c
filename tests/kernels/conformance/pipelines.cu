// libcu++'s asynchronous copies, through pipelines and a barrier.
// warpwatch: --block 16,4 --grid 2 -n 128 results=zeros@4*128
#include "record.h"
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;

__global__ void pipelines(const int *as, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    __shared__ alignas(int4) int cells[64];
    __shared__ alignas(16) int stages[2][64];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> shared_state;
    cg::thread_block block = cg::this_thread_block();
    unsigned rank = block.thread_rank();
    if (rank == 0)
        init(&barrier, block.size());
    block.sync();
    out << (size_t(cells) | size_t(stages)) % 16; // 0

    auto own = cuda::make_pipeline();
    own.producer_acquire();
    cuda::memcpy_async(&cells[rank], &as[127 - rank], cuda::aligned_size_t<4>(4), own);
    own.producer_commit();
    own.consumer_wait();
    out << cells[rank]; // a[127 - rank]
    own.consumer_release();

    barrier.arrive_and_wait();
    cuda::memcpy_async(block, cells, as, sizeof cells, barrier);
    barrier.arrive_and_wait();
    out << cells[63 - rank]; // a[63 - rank]

    auto together = cuda::make_pipeline(block, &shared_state);
    int mixed = a;
    for (int round = 0; round < 4; round++) {
        together.producer_acquire();
        cuda::memcpy_async(block, stages[round % 2], as + 16 * round, sizeof cells, together);
        together.producer_commit();
        together.consumer_wait();
        mixed ^= stages[round % 2][63 - rank];
        together.consumer_release();
    }
    out << mixed; // a ^ a[63 - rank] ^ a[79 - rank] ^ a[95 - rank] ^ a[111 - rank]
}
