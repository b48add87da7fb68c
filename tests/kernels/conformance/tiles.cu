// Tiles of a block, with their collectives.
// warpwatch: --block 16,4 --grid 2 -n 128 results=zeros@26*128
#include "record.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__global__ void tiles(const int *as, const float *xs, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    float x = xs[rank_in_grid()];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto tile = cg::tiled_partition<8>(warp);
    cg::thread_group quad = cg::tiled_partition(block, 4);
    int same;
    out << warp.meta_group_rank() + 10 * warp.meta_group_size(); // rank // 32 + 20
    out << tile.meta_group_rank() + 10 * tile.meta_group_size(); // lane // 8 + 40
    out << tile.thread_rank() + 10 * tile.size(); // i % 8 + 80
    out << quad.thread_rank() + 10 * quad.size(); // i % 4 + 40
    out << cg::this_thread().size(); // 1
    quad.sync();
    tile.sync();
    out << tile.shfl(a, 3); // a[i - i % 8 + 3]
    out << tile.shfl_up(a, 2); // up(a, 2, 8)
    out << tile.shfl_down(x, 3); // down(x, 3, 8)
    out << tile.shfl_xor(make_int3(0, 1, a), 5).z; // a[i ^ 5]
    out << tile.ballot(a & 1); // ballot(a & 1) >> (lane & 24) & 255
    out << tile.any(a % 9 == 0); // fold(maximum, a % 9 == 0, lane // 8)
    out << tile.all(a % 9); // fold(minimum, a % 9 != 0, lane // 8)
    out << tile.match_any(a & 1); // matching(a & 1) >> (lane & 24) & 255
    out << tile.match_all(rank_in_block() / 12, same); // where(rank // 8 % 3 != 1, 255, 0)
    out << cg::reduce(tile, a >> 8, cg::plus<int>()); // fold(add, a >> 8, lane // 8)
    out << cg::reduce(warp, a, cg::less<int>()); // fold(minimum, a)
    out << cg::reduce(warp, a, cg::greater<int>()); // fold(maximum, a)
    out << cg::reduce(tile, a, cg::bit_and<int>()); // fold(bitwise_and, a, lane // 8)
    out << cg::reduce(tile, a, cg::bit_or<int>()); // fold(bitwise_or, a, lane // 8)
    out << cg::reduce(tile, a, cg::bit_xor<int>()); // fold(bitwise_xor, a, lane // 8)
    out << cg::reduce(warp, float(a), cg::plus<float>()); // butterfly(f32(a))
    out << cg::reduce(tile, a, [](int p, int q) { return max(p, q); });
        // fold(maximum, a, lane // 8)
    out << cg::inclusive_scan(warp, a >> 8); // scan(add, a >> 8)
    out << cg::exclusive_scan(tile, a >> 8); // scan(add, a >> 8, lane // 8) - (a >> 8)
    out << cg::inclusive_scan(tile, a, cg::greater<int>()); // scan(maximum, a, lane // 8)
    out << cg::exclusive_scan(tile, double(a)); // f64(scan(add, a, lane // 8) - a)
}
