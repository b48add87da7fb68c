// Arithmetic in each rounding mode.
// warpwatch: --block 128 --grid 4 -n 512 results=zeros@32*512
#include "record.h"

__global__ void rounded_arithmetic(const float *xs, const float *ys, const float *zs,
                                   const double *ps, const double *qs, long long *results)
{
    recorder out(results);
    float x = xs[rank_in_grid()];
    float y = ys[rank_in_grid()];
    float z = zs[rank_in_grid()];
    double p = ps[rank_in_grid()];
    double q = qs[rank_in_grid()];
    out << __fadd_rn(x, y); // single(fused(x, 1.0, y, 'rn'), 'rn')
    out << __fadd_rz(x, y); // single(fused(x, 1.0, y, 'rz'), 'rz')
    out << __fadd_ru(x, y); // single(fused(x, 1.0, y, 'ru'), 'ru')
    out << __fadd_rd(x, y); // single(fused(x, 1.0, y, 'rd'), 'rd')
    out << __fmul_rn(x, y); // single(x * y, 'rn')
    out << __fmul_rz(x, y); // single(x * y, 'rz')
    out << __fmul_ru(x, y); // single(x * y, 'ru')
    out << __fmul_rd(x, y); // single(x * y, 'rd')
    out << __fdiv_rn(x, y); // single(quotient(x, y), 'rn')
    out << __fdiv_rz(x, y); // single(quotient(x, y), 'rz')
    out << __fdiv_ru(x, y); // single(quotient(x, y), 'ru')
    out << __fdiv_rd(x, y); // single(quotient(x, y), 'rd')
    out << __fmaf_rn(x, y, z); // single(fused(x, y, z, 'rn'), 'rn')
    out << __fmaf_rz(x, y, z); // single(fused(x, y, z, 'rz'), 'rz')
    out << __fmaf_ru(x, y, z); // single(fused(x, y, z, 'ru'), 'ru')
    out << __fmaf_rd(x, y, z); // single(fused(x, y, z, 'rd'), 'rd')
    out << __dadd_rn(p, q); // double(fused(p, 1.0, q, 'rn'), 'rn')
    out << __dadd_rz(p, q); // double(fused(p, 1.0, q, 'rz'), 'rz')
    out << __dadd_ru(p, q); // double(fused(p, 1.0, q, 'ru'), 'ru')
    out << __dadd_rd(p, q); // double(fused(p, 1.0, q, 'rd'), 'rd')
    out << __dmul_ru(p, q); // double(product(p, q), 'ru')
    out << __dmul_rd(p, q); // double(product(p, q), 'rd')
    out << __fsub_ru(x, y); // single(fused(x, 1.0, -y), 'ru')
    out << __frcp_rz(x); // single(quotient(1.0, x), 'rz')
    out << __fsqrt_rd(x); // single(sqrt(x), 'rd')
    out << __fsqrt_ru(x); // single(sqrt(x), 'ru')
    out << __ddiv_rd(p, q); // double(quotient(p, q), 'rd')
    out << __fma_rz(p, q, p); // double(fused(p, q, p), 'rz')
    out << __fadd_rn(__fmul_rn(x, y), z); // f32(x) * f32(y) + f32(z)
    out << fminf(x, y); // least(x, y)
    out << max(p, q); // -least(-p, -q)
    out << __saturatef(x) + 0.0; // unit(x)
}
