// Warp operations among some lanes: in branches, in a partial warp, and after others exit.
// warpwatch: --block 15,5 --grid 2 -n 150 results=zeros@10*150
#include "record.h"

__global__ void masks(const int *as, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    __shared__ int cells[75];
    unsigned rank = rank_in_block(), lane = rank % 32;
    unsigned present = rank < 64 ? ~0u : (1u << 11) - 1;
    unsigned odd = __ballot_sync(present, a & 1);
    unsigned side = a & 1 ? odd : present & ~odd;
    out << side; // matching(a & 1)

    int first, total;
    if (a & 1) {
        first = __shfl_sync(side, a, __ffs(side) - 1);
        total = __reduce_add_sync(side, a >> 8);
    } else {
        total = __reduce_max_sync(side, a);
        first = __shfl_sync(side, a, __ffs(side) - 1);
    }
    out << first; // member(a, 0, a & 1)
    out << total; // where(a & 1, fold(add, a >> 8, a & 1), fold(maximum, a, a & 1))
    out << __match_any_sync(side, a & 6); // matching(a & 7)
    out << __ballot_sync(side, a & 2); // ballot(a & 2) & matching(a & 1)

    cells[rank] = a;
    __syncwarp(present);
    out << cells[rank - lane + 10]; // a[i - lane + 10]

    unsigned looping = present;
    int rounds = 0;
    for (int step = 0; (looping = __ballot_sync(looping, step < (a & 7))) >> lane & 1; step++)
        rounds += __popc(looping);
    out << rounds; // sum((a % 8 > step) * fold(add, a % 8 > step) for step in range(8))
    out << (__activemask() >> lane & 1); // 1

    if (lane >= 9)
        return;
    out << __ballot_sync(0x1ff, a & 1); // where(lane < 9, ballot(a & 1) & 0x1ff, 0)
    out << __shfl_sync(0x1ff, a, 8); // where(lane < 9, a[i - lane + 8], 0)
}
