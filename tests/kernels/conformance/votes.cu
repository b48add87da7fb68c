// Votes, matches and reductions over whole warps.
// warpwatch: --block 16,6 --grid 3 -n 288 results=zeros@19*288
#include "record.h"

__global__ void votes(const int *as, const double *xs, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    double x = xs[rank_in_grid()];
    const unsigned all = ~0u;
    int lane = rank_in_block() % 32, same;
    out << __ballot_sync(all, a & 2); // ballot(a & 2)
    out << __any_sync(all, a % 50 == 0); // ballot(a % 50 == 0) != 0
    out << __all_sync(all, a % 50); // ballot(a % 50 == 0) == 0
    out << __uni_sync(all, rank_in_grid() < 70); // i // 32 != 2
    out << __match_any_sync(all, a & 3); // matching(a & 3)
    out << __match_any_sync(all, (a & 1LL) << 40); // matching(a & 1)
    out << __match_any_sync(all, lane % 2 ? 0.0f : -0.0f); // matching(lane % 2)
    out << __match_any_sync(all, x); // matching(x.view(int))
    out << __match_all_sync(all, rank_in_grid() / 48, &same);
        // where(i // 32 % 3 != 1, 2**32 - 1, 0)
    out << (same != 0); // i // 32 % 3 != 1
    out << __reduce_add_sync(all, a); // signed(fold(add, a))
    out << __reduce_min_sync(all, a); // fold(minimum, a)
    out << __reduce_max_sync(all, a); // fold(maximum, a)
    out << __reduce_add_sync(all, unsigned(a)); // u32(fold(add, a))
    out << __reduce_min_sync(all, unsigned(a)); // fold(minimum, u32(a))
    out << __reduce_max_sync(all, unsigned(a)); // fold(maximum, u32(a))
    out << __reduce_and_sync(all, a | 0x50u); // fold(bitwise_and, u32(a) | 0x50)
    out << __reduce_or_sync(all, 1u << (a & 31)); // fold(bitwise_or, 1 << a % 32)
    out << __reduce_xor_sync(all, unsigned(a)); // fold(bitwise_xor, u32(a))
}
