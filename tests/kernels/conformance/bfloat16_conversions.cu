// Conversions to and from bfloat16, in each rounding mode.
// warpwatch: --block 128 --grid 16 -n 2048 results=zeros@37*2048
#include "record.h"
#include <cuda_bf16.h>

__global__ void bfloat16_conversions(const nv_bfloat16 *hs, const float *xs, const double *ys,
                                     const int *as, const long long *ws, long long *results)
{
    recorder out(results);
    nv_bfloat16 h = hs[rank_in_grid()];
    float x = xs[rank_in_grid()];
    double y = ys[rank_in_grid()];
    int a = as[rank_in_grid()];
    long long w = ws[rank_in_grid()];
    out << float(__float2bfloat16_rn(x)); // b16(x, 'rn')
    out << float(__float2bfloat16_rz(x)); // b16(x, 'rz')
    out << float(__float2bfloat16_ru(x)); // b16(x, 'ru')
    out << float(__float2bfloat16_rd(x)); // b16(x, 'rd')
    out << float(__int2bfloat16_rn(a)); // b16(a, 'rn')
    out << float(__int2bfloat16_rz(a)); // b16(a, 'rz')
    out << float(__int2bfloat16_ru(a)); // b16(a, 'ru')
    out << float(__int2bfloat16_rd(a)); // b16(a, 'rd')
    out << float(__ll2bfloat16_rn(w)); // b16(w, 'rn')
    out << float(__ll2bfloat16_rz(w)); // b16(w, 'rz')
    out << float(__ll2bfloat16_ru(w)); // b16(w, 'ru')
    out << float(__ll2bfloat16_rd(w)); // b16(w, 'rd')
    out << __bfloat162int_rn(h); // whole(h, 'rn', 'int32')
    out << __bfloat162int_rz(h); // whole(h, 'rz', 'int32')
    out << __bfloat162int_ru(h); // whole(h, 'ru', 'int32')
    out << __bfloat162int_rd(h); // whole(h, 'rd', 'int32')
    out << float(__uint2bfloat16_rz(a)); // b16(u32(a), 'rz')
    out << float(__short2bfloat16_rd(a)); // b16(signed(a, 16), 'rd')
    out << float(__ushort2bfloat16_ru(a)); // b16(a % 65536, 'ru')
    out << float(__ull2bfloat16_rn(w)); // b16(w.astype('uint64'))
    out << __bfloat162uint_ru(h); // whole(h, 'ru', 'uint32')
    out << __bfloat162short_rn(h); // whole(h, 'rn', 'int16')
    out << __bfloat162ushort_rz(h); // whole(h, 'rz', 'uint16')
    out << __bfloat162ll_rd(h); // whole(h, 'rd', 'int64')
    out << __bfloat162ull_rn(h); // whole(h, 'rn', 'uint64')
    out << float(__double2bfloat16(y)); // b16(y)
    out << float(nv_bfloat16(x)); // b16(x)
    out << float(nv_bfloat16(a)); // b16(a)
    out << int(h); // whole(h, 'rz', 'int32')
    out << bool(h); // h != 0
    out << __bfloat162float(h); // h
    out << __bfloat16_as_ushort(__ushort_as_bfloat16(a)); // a % 65536
    out << __bfloat16_as_ushort(__float2bfloat16(x != x ? x : 0)); // where(x != x, 0x7fff, 0)
    out << __bfloat1622float2(__floats2bfloat162_rn(x, -x)).y; // b16(-x)
    out << __low2float(__float22bfloat162_rn(make_float2(x, 1))); // b16(x)
    out << float(__high2bfloat16(__lowhigh2highlow(__halves2bfloat162(h, -h)))); // h
    out << float(__lows2bfloat162(__float2bfloat162_rn(x), __bfloat162bfloat162(h)).y); // h
}
