// The integer intrinsics.
// warpwatch: --block 128 --grid 4 -n 512 results=zeros@23*512
#include "record.h"

__global__ void integers(const int *as, const int *bs, const int *cs, const long long *ws,
                         long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    int b = bs[rank_in_grid()];
    int c = cs[rank_in_grid()];
    long long w = ws[rank_in_grid()];
    out << __popc(a); // bit_count(u32(a))
    out << __popcll(w); // bit_count(u32(w)) + bit_count(u32(w >> 32))
    out << __clz(a); // 32 - frexp(u32(a))[1]
    out << __ffs(a); // frexp(u32(a & -a))[1]
    out << __brev(a); // sum((a >> bit & 1) << 31 - bit for bit in range(32))
    out << __mul24(a, b); // signed(signed(a, 24) * signed(b, 24))
    out << __umul24(a, b); // u32(a % 2**24 * (b % 2**24))
    out << __mulhi(a, b); // a * b >> 32
    out << __umulhi(a, b); // big(u32(a)) * big(u32(b)) >> 32
    out << __mul64hi(w, a); // big(w) * big(a) >> 64
    out << __umul64hi(w, w); // (big(w) % 2**64) ** 2 >> 64
    out << __rhadd(a, b); // a + b + 1 >> 1
    out << __uhadd(a, b); // u32(a) + u32(b) >> 1
    out << __urhadd(a, b); // u32(a) + u32(b) + 1 >> 1
    out << __sad(a, b, c); // u32(abs(a - b) + c)
    out << __usad(a, b, c); // u32(abs(u32(a) - u32(b)) + c)
    out << __byte_perm(a, b, c & 0x7777);
        // pack([(b << 32 | u32(a)) >> 8 * (c >> 4 * k & 7) for k in range(4)])
    out << __funnelshift_l(a, b, c); // u32((b << 32 | u32(a)) << c % 32 >> 32)
    out << __funnelshift_r(a, b, c); // u32((b << 32 | u32(a)) >> c % 32)
    out << __funnelshift_lc(a, b, c & 63); // u32((b << 32 | u32(a)) << minimum(c % 64, 32) >> 32)
    out << __funnelshift_rc(a, b, c & 63); // u32((b << 32 | u32(a)) >> minimum(c % 64, 32))
    out << __fns(0x0f0f, b & 3, 6); // array([9, 10, 11, 2**32 - 1])[b % 4]
    out << __fns(0x0f0f, 8 + (b & 3), -2); // array([3, 8, 9, 10])[b % 4]
}
