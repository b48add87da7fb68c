// The functions of bfloat16 that a GPU may round the other way.
// warpwatch: --block 128 --grid 4 -n 512 results=zeros@14*512
#include "record.h"
#include <cuda_bf16.h>

__global__ void bfloat16_maths(const int *as, const int *bs, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    int b = bs[rank_in_grid()];
    nv_bfloat16 p = __float2bfloat16((a & 1023) / 128.0f + 0.125f), q = __float2bfloat16((b & 127) / 128.0f + 0.25f);
    out << float(p); // (p := b16(a % 1024 / 128 + 0.125))
    out << float(q); // (q := b16(b % 128 / 128 + 0.25))
    out << float(p / q); // near(b16(p / q), 8e-3)
    out << float(hrcp(p)); // near(b16(1 / p), 8e-3)
    out << float(hsqrt(p)); // near(b16(sqrt(p)), 8e-3)
    out << float(hrsqrt(p)); // near(b16(p**-0.5), 8e-3)
    out << float(hexp(p)); // near(b16(exp(p)), 8e-3)
    out << float(hexp2(p)); // near(b16(2**p), 8e-3)
    out << float(hexp10(q)); // near(b16(10**q), 8e-3)
    out << float(hlog(p)); // near(b16(log(p)), 8e-3)
    out << float(hlog2(p)); // near(b16(log2(p)), 8e-3)
    out << float(hlog10(p)); // near(b16(log10(p)), 8e-3)
    out << float(hsin(q)); // near(b16(sin(q)), 8e-3)
    out << __high2float(h2cos(__halves2bfloat162(p, q))); // near(b16(cos(q)), 8e-3)
}
