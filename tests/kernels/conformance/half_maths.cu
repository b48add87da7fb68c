// The functions of half that a GPU may round the other way.
// warpwatch: --block 128 --grid 4 -n 512 results=zeros@14*512
#include "record.h"
#include <cuda_fp16.h>

__global__ void half_maths(const int *as, const int *bs, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    int b = bs[rank_in_grid()];
    half p = __float2half((a & 1023) / 128.0f + 0.125f), q = __float2half((b & 127) / 128.0f + 0.25f);
    out << float(p); // (p := f16(a % 1024 / 128 + 0.125))
    out << float(q); // (q := f16(b % 128 / 128 + 0.25))
    out << float(p / q); // near(f16(p / q), 1e-3)
    out << float(hrcp(p)); // near(f16(1 / p), 1e-3)
    out << float(hsqrt(p)); // near(f16(sqrt(p)), 1e-3)
    out << float(hrsqrt(p)); // near(f16(p**-0.5), 1e-3)
    out << float(hexp(p)); // near(f16(exp(p)), 1e-3)
    out << float(hexp2(p)); // near(f16(2**p), 1e-3)
    out << float(hexp10(q)); // near(f16(10**q), 1e-3)
    out << float(hlog(p)); // near(f16(log(p)), 1e-3)
    out << float(hlog2(p)); // near(f16(log2(p)), 1e-3)
    out << float(hlog10(p)); // near(f16(log10(p)), 1e-3)
    out << float(hsin(q)); // near(f16(sin(q)), 1e-3)
    out << __high2float(h2cos(__halves2half2(p, q))); // near(f16(cos(q)), 1e-3)
}
