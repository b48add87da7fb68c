// Groups of scattered lanes. Which lanes are coalesced is not defined, so only totals are kept.
// warpwatch: --block 64 --grid 2 -n 128 results=zeros@13*128
#include "record.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__global__ void partitions(const int *as, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    __shared__ int count;
    cg::thread_block block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    cg::coalesced_group side = cg::binary_partition(warp, a & 1);
    cg::coalesced_group label = cg::labeled_partition(warp, a & 3);
    out << side.size(); // fold(add, 1, a & 1)
    out << side.thread_rank(); // scan(add, 1, a & 1) - 1
    out << label.size(); // fold(add, 1, a & 3)
    out << label.meta_group_size(); // sum(ballot(a & 3 == value) != 0 for value in range(4))
    out << side.shfl(a, 1); // member(a, 1, a & 1)
    out << side.shfl_up(a, 2); // member(a, scan(add, 1, a & 1) - 3, a & 1)
    out << side.shfl_down(a, 2); // member(a, scan(add, 1, a & 1) + 1, a & 1)
    out << side.ballot(a & 2); // fold(add, (a >> 1 & 1) << scan(add, 1, a & 1) - 1, a & 1)
    out << cg::reduce(label, a >> 8, cg::plus<int>()); // fold(add, a >> 8, a & 3)
    out << cg::inclusive_scan(label, a >> 8); // scan(add, a >> 8, a & 3)
    out << cg::exclusive_scan(side, a >> 8); // scan(add, a >> 8, a & 1) - (a >> 8)
    out << cg::tiled_partition(side, 4).thread_rank(); // (scan(add, 1, a & 1) - 1) % 4

    if (block.thread_rank() == 0)
        count = 0;
    block.sync();
    if (a & 4) {
        cg::coalesced_group active = cg::coalesced_threads();
        int total = cg::reduce(active, a & 255, cg::plus<int>());
        cg::invoke_one(active, [&] { atomicAdd(&count, total + 65536 * int(active.size())); });
    }
    block.sync();
    out << count; // block_fold(add, where(a & 4, (a & 255) + 65536, 0))
}
