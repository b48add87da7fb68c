// Conversions between integers and floating point, which saturate.
// warpwatch: --block 128 --grid 8 -n 1024 results=zeros@30*1024
#include "record.h"

__global__ void rounded_conversions(const float *xs, const double *ys, const int *as,
                                    const long long *ws, long long *results)
{
    recorder out(results);
    float x = xs[rank_in_grid()];
    double y = ys[rank_in_grid()];
    int a = as[rank_in_grid()];
    long long w = ws[rank_in_grid()];
    out << __float2int_rn(x); // whole(x, 'rn', 'int32')
    out << __float2int_rz(x); // whole(x, 'rz', 'int32')
    out << __float2int_ru(x); // whole(x, 'ru', 'int32')
    out << __float2int_rd(x); // whole(x, 'rd', 'int32')
    out << __double2ll_rn(y); // whole(y, 'rn', 'int64')
    out << __double2ll_rz(y); // whole(y, 'rz', 'int64')
    out << __double2ll_ru(y); // whole(y, 'ru', 'int64')
    out << __double2ll_rd(y); // whole(y, 'rd', 'int64')
    out << __int2float_rn(a); // single(a, 'rn')
    out << __int2float_rz(a); // single(a, 'rz')
    out << __int2float_ru(a); // single(a, 'ru')
    out << __int2float_rd(a); // single(a, 'rd')
    out << __ull2float_rn(w); // single(w.astype('uint64'), 'rn')
    out << __ull2float_rz(w); // single(w.astype('uint64'), 'rz')
    out << __ull2float_ru(w); // single(w.astype('uint64'), 'ru')
    out << __ull2float_rd(w); // single(w.astype('uint64'), 'rd')
    out << __double2float_rn(y); // single(y, 'rn')
    out << __double2float_rz(y); // single(y, 'rz')
    out << __double2float_ru(y); // single(y, 'ru')
    out << __double2float_rd(y); // single(y, 'rd')
    out << __float2uint_rd(x); // whole(x, 'rd', 'uint32')
    out << __float2ll_ru(x); // whole(x, 'ru', 'int64')
    out << __float2ull_rz(x); // whole(x, 'rz', 'uint64')
    out << __double2int_rn(y); // where(isnan(y), -(2**31), whole(y, 'rn', 'int32'))
    out << __double2uint_rz(y); // where(isnan(y), 2**31, whole(y, 'rz', 'uint32'))
    out << __uint2float_ru(a); // single(u32(a), 'ru')
    out << __ll2double_rd(w); // double(w, 'rd')
    out << __ull2double_ru(w); // double(w.astype('uint64'), 'ru')
    out << __double2hiint(y); // y.view(int) >> 32
    out << __hiloint2double(__double2hiint(y), __double2loint(y)); // y
}
