// The ranks and sizes of blocks and grids, and copies that a block shares.
// warpwatch: --block 5,3,3 --grid 2,3 -n 270 results=zeros@12*270
#include "record.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

namespace cg = cooperative_groups;

__global__ void block_and_grid(const int *as, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    __shared__ int cells[45], copied[45];
    cg::thread_block block = cg::this_thread_block();
    cg::grid_group grid = cg::this_grid();
    out << block.thread_rank(); // rank
    out << block.size() + 100 * block.num_threads(); // 4545
    out << block.thread_index().y + 10 * block.dim_threads().x; // rank // 5 % 3 + 50
    out << block.group_index().y; // i // 90
    out << grid.thread_rank(); // i
    out << grid.block_rank(); // i // 45
    out << grid.size() + 1000 * grid.num_blocks(); // 6270
    out << grid.dim_blocks().y + 10 * grid.block_index().x; // 3 + 10 * (i // 45 % 2)

    cells[block.thread_rank()] = a;
    cg::sync(block);
    out << cells[44 - block.thread_rank()]; // a[i - rank + 44 - rank]
    cg::thread_group whole = block;
    whole.sync();
    out << whole.thread_rank() + 100 * whole.size(); // rank + 4500

    cg::memcpy_async(block, copied, as + 45 * grid.block_rank(), sizeof copied);
    cg::wait(block);
    out << copied[(block.thread_rank() + 7) % 45]; // a[i - rank + (rank + 7) % 45]
    block.sync();
    cg::memcpy_async(block, cells, 45, as, 20);
    cg::wait(block);
    out << cells[block.thread_rank()]; // where(rank < 20, a[rank], a)
}
