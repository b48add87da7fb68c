// Arithmetic and comparisons in bfloat16, alone and in pairs.
// warpwatch: --block 128 --grid 16 -n 2048 results=zeros@35*2048
#include "record.h"
#include <cuda_bf16.h>

__global__ void bfloat16_arithmetic(const nv_bfloat16 *as, const nv_bfloat16 *bs,
                                    const nv_bfloat16 *cs, long long *results)
{
    recorder out(results);
    nv_bfloat16 a = as[rank_in_grid()];
    nv_bfloat16 b = bs[rank_in_grid()];
    nv_bfloat16 c = cs[rank_in_grid()];
    nv_bfloat162 p = __halves2bfloat162(a, b), q = __halves2bfloat162(b, c), r = __halves2bfloat162(c, a);
    nv_bfloat16 stepped = a;
    stepped++;
    stepped -= b;
    out << float(a + b); // b16(a + b)
    out << float(a - b); // b16(a - b)
    out << float(a * b); // b16(a * b)
    out << float(-a); // -a
    out << float(stepped); // b16(b16(a + 1) - b)
    out << float(__hadd_rn(__hmul_rn(a, c), b)); // b16(b16(a * c) + b)
    out << float(__hfma(a, b, c)); // b16(fused(a, b, c))
    out << float(__hfma_relu(a, b, c)) + 0.0; // maximum(b16(fused(a, b, c)), 0) + 0.0
    out << float(__hadd_sat(a, c)) + 0.0; // unit(b16(a + c))
    out << float(__hmul_sat(b, c)) + 0.0; // unit(b16(b * c))
    out << float(__habs(a)); // abs(a)
    out << float(__hmin(a, b)); // least(a, b)
    out << float(__hmax(a, b)); // -least(-a, -b)
    out << float(__hmax_nan(a, b)); // where(isnan(a) | isnan(b), nan, -least(-a, -b))
    out << __high2float(p + q); // b16(b + c)
    out << __low2float(__hsub2(p, r)); // b16(a - c)
    out << __high2float(__hfma2(p, q, r)); // b16(fused(b, c, a))
    out << __high2float(__hmin2(p, q)); // least(b, c)
    out << (a == b); // a == b
    out << (a != b); // a != b
    out << (a < b); // a < b
    out << (a >= b); // a >= b
    out << __hne(a, b); // (a < b) | (a > b)
    out << __hgtu(a, b); // ~(a <= b)
    out << __hequ(a, b); // ~((a < b) | (a > b))
    out << (p <= q); // (a <= b) & (b <= c)
    out << (p != q); // (a != b) & (b != c)
    out << __high2float(__hgt2(p, q)); // f64(b > c)
    out << __hlt2_mask(p, q); // (a < b) * 0xffff + (b < c) * 0xffff0000
    out << __hisnan(a); // isnan(a)
    out << __hisinf(a); // isinf(a) * where(a < 0, -1, 1)
    out << float(hceil(a)); // ceil(a)
    out << float(hfloor(a)); // floor(a)
    out << float(hrint(a)); // rint(a)
    out << __high2float(h2trunc(p)); // trunc(b)
}
