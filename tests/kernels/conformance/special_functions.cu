// Special functions, complex numbers and constants.
// warpwatch: --block 128 --grid 2 -n 256 results=zeros@22*256
#include "record.h"
#include <cuComplex.h>
#include <math_constants.h>

__global__ void special_functions(const int *as, const int *bs, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    int b = bs[rank_in_grid()];
    double p = ((a & 4095) + 0.5) / 4096, q = (b & 255) / 8.0 - 4;
    cuFloatComplex u = make_cuFloatComplex(a & 15, 3), v = make_cuFloatComplex(2, b & 7);
    out << p; // (p := (a % 4096 + 0.5) / 4096)
    out << q; // (q := b % 256 / 8 - 4)
    out << normcdfinv(p); // near(normal_quantile(p), 1e-13)
    out << normcdfinvf(p); // near(normal_quantile(p), 1e-6)
    out << erfinv(2 * p - 1); // near(normal_quantile(p) / sqrt(2), 1e-13)
    out << erfcinv(p * 1e-200); // near(-normal_quantile(p * 5e-201) / sqrt(2), 1e-13)
    out << erfcx(q * 0.875); // near(exp((q * 0.875) ** 2) * erfc(q * 0.875), 1e-13)
    out << rhypot(p, q); // near(1 / hypot(p, q), 1e-14)
    out << norm3df(p, q, 2); // near(sqrt(p * p + q * q + 4), 1e-6)
    out << rnorm4d(p, q, 2, 1); // near((p * p + q * q + 5) ** -0.5, 1e-14)
    out << __powf(q + 0.0625f, 1.5f + p); // near((q + 0.0625) ** (1.5 + p), 1e-5)
    out << isnan(__powf(q - 0.0625f, 2 + (a & 2))); // q <= 0
    out << cuCrealf(cuCmulf(u, v)); // ((u := a % 16 + 3j) * (v := 2 + b % 8 * 1j)).real
    out << cuCimagf(cuCfmaf(u, cuConjf(v), u)); // (u * v.conj() + u).imag
    out << cuCabsf(cuCdivf(u, v)); // near(abs(u / v), 1e-6)
    out << cuCreal(cuComplexFloatToDouble(cuCsubf(u, v))); // (u - v).real
    out << CUDART_PI_F; // f32(pi)
    out << CUDART_PIO4; // pi / 4
    out << CUDART_L2E_F; // f32(1 / log(2))
    out << CUDART_SQRT_HALF; // sqrt(0.5)
    out << -CUDART_INF_F; // -inf
    out << CUDART_NAN; // nan
}
