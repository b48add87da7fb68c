// Tiles of several warps, which wait only for their own threads.
// warpwatch: --block 64,4 --grid 2 -n 512 results=zeros@8*512
#include "record.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__global__ void wide_tiles(const int *as, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    __shared__ cg::block_tile_memory<256> scratch;
    __shared__ int cells[256];
    cg::thread_block block = cg::this_thread_block(scratch);
    auto tile = cg::tiled_partition<128>(block);
    out << tile.thread_rank() + 1000 * tile.meta_group_rank(); // i % 128 + 1000 * (rank // 128)
    out << cg::tiled_partition<32>(tile).meta_group_rank(); // i % 128 // 32
    out << tile.shfl(a, 77); // a[i - i % 128 + 77]
    out << tile.any(rank_in_grid() == 200); // i // 128 == 1
    out << tile.all(rank_in_grid() != 300); // i // 128 != 2
    out << cg::reduce(tile, double(a), cg::plus<double>());
        // f64(a.reshape(4, 128).sum(1).repeat(128))
    out << cg::inclusive_scan(tile, a >> 8); // (a >> 8).reshape(4, 128).cumsum(1).ravel()

    int moved = a;
    for (unsigned round = 0; round <= tile.meta_group_rank(); round++) {
        cells[block.thread_rank()] = moved;
        tile.sync();
        moved = cells[block.thread_rank() ^ (64 >> round)];
        tile.sync();
    }
    out << moved; // a[i ^ where(rank < 128, 64, 96)]
}
