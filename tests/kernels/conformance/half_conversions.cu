// Conversions to and from half, in each rounding mode.
// warpwatch: --block 128 --grid 16 -n 2048 results=zeros@37*2048
#include "record.h"
#include <cuda_fp16.h>

__global__ void half_conversions(const half *hs, const float *xs, const double *ys, const int *as,
                                 const long long *ws, long long *results)
{
    recorder out(results);
    half h = hs[rank_in_grid()];
    float x = xs[rank_in_grid()];
    double y = ys[rank_in_grid()];
    int a = as[rank_in_grid()];
    long long w = ws[rank_in_grid()];
    out << float(__float2half_rn(x)); // f16(x, 'rn')
    out << float(__float2half_rz(x)); // f16(x, 'rz')
    out << float(__float2half_ru(x)); // f16(x, 'ru')
    out << float(__float2half_rd(x)); // f16(x, 'rd')
    out << float(__int2half_rn(a)); // f16(a, 'rn')
    out << float(__int2half_rz(a)); // f16(a, 'rz')
    out << float(__int2half_ru(a)); // f16(a, 'ru')
    out << float(__int2half_rd(a)); // f16(a, 'rd')
    out << float(__ll2half_rn(w)); // f16(w, 'rn')
    out << float(__ll2half_rz(w)); // f16(w, 'rz')
    out << float(__ll2half_ru(w)); // f16(w, 'ru')
    out << float(__ll2half_rd(w)); // f16(w, 'rd')
    out << __half2int_rn(h); // whole(h, 'rn', 'int32')
    out << __half2int_rz(h); // whole(h, 'rz', 'int32')
    out << __half2int_ru(h); // whole(h, 'ru', 'int32')
    out << __half2int_rd(h); // whole(h, 'rd', 'int32')
    out << float(__uint2half_rz(a)); // f16(u32(a), 'rz')
    out << float(__short2half_rd(a)); // f16(signed(a, 16), 'rd')
    out << float(__ushort2half_ru(a)); // f16(a % 65536, 'ru')
    out << float(__ull2half_rn(w)); // f16(w.astype('uint64'))
    out << __half2uint_ru(h); // whole(h, 'ru', 'uint32')
    out << __half2short_rn(h); // whole(h, 'rn', 'int16')
    out << __half2ushort_rz(h); // whole(h, 'rz', 'uint16')
    out << __half2ll_rd(h); // whole(h, 'rd', 'int64')
    out << __half2ull_rn(h); // whole(h, 'rn', 'uint64')
    out << float(__double2half(y)); // f16(y)
    out << float(half(x)); // f16(x)
    out << float(half(a)); // f16(a)
    out << int(h); // whole(h, 'rz', 'int32')
    out << bool(h); // h != 0
    out << __half2float(h); // h
    out << __half_as_ushort(__ushort_as_half(a)); // a % 65536
    out << __half_as_ushort(__float2half(x != x ? x : 0)); // where(x != x, 0x7fff, 0)
    out << __half22float2(__floats2half2_rn(x, -x)).y; // f16(-x)
    out << __low2float(__float22half2_rn(make_float2(x, 1))); // f16(x)
    out << float(__high2half(__lowhigh2highlow(__halves2half2(h, -h)))); // h
    out << float(__lows2half2(__float2half2_rn(x), __half2half2(h)).y); // h
}
