// The four shuffles, at every width and for every type, in a block of three dimensions.
// warpwatch: --block 8,4,3 --grid 2 -n 192 results=zeros@23*192
#include "record.h"
#include <cuda_fp16.h>

__global__ void shuffles(const int *as, const double *xs, const half *hs, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    double x = xs[rank_in_grid()];
    half h = hs[rank_in_grid()];
    const unsigned all = ~0u;
    out << __shfl_sync(all, a, 5); // a[i - lane + 5]
    out << __shfl_sync(all, a, a); // a[i - lane + a % 32]
    out << __shfl_sync(all, a, -1, 8); // a[i | 7]
    out << __shfl_sync(all, a, 19, 16); // a[i - i % 16 + 3]
    out << __shfl_sync(all, a, 3, 1); // a
    out << __shfl_up_sync(all, a, 0); // a
    out << __shfl_up_sync(all, a, 1); // up(a, 1)
    out << __shfl_up_sync(all, a, 3, 4); // up(a, 3, 4)
    out << __shfl_up_sync(all, a, 9, 8); // a
    out << __shfl_down_sync(all, a, 31); // down(a, 31)
    out << __shfl_down_sync(all, a, 5, 16); // down(a, 5, 16)
    out << __shfl_down_sync(all, a, 1, 2); // down(a, 1, 2)
    out << __shfl_xor_sync(all, a, 21); // a[i ^ 21]
    out << __shfl_xor_sync(all, a, 3, 8); // a[i ^ 3]
    out << __shfl_xor_sync(all, a, 8, 8); // a[i & ~8]
    out << __shfl_xor_sync(all, unsigned(a), 1); // u32(a)[i ^ 1]
    out << __shfl_xor_sync(all, short(a), 1); // signed(a, 16)[i ^ 1]
    out << __shfl_xor_sync(all, a * 100003L, 1); // a[i ^ 1] * 100003
    out << __shfl_up_sync(all, a * 100003ULL, 2); // up(a, 2) * 100003
    out << __shfl_down_sync(all, x, 2); // down(x, 2)
    out << __shfl_down_sync(all, float(x), 7); // down(f32(x), 7)
    out << float(__shfl_up_sync(all, h, 4)); // up(h, 4)
    out << __high2float(__shfl_xor_sync(all, make_half2(h, -h), 16)); // -h[i ^ 16]
}
