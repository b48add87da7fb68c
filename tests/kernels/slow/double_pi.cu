// M_PI makes a sine a double one.
// warpwatch: n=1Mi

#include <math.h>

__global__ void harmonics(int n, const float *phase, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float total = 0;
    for (int k = 1; k <= 32; k++)
        total += fabs(sin(M_PI * k * phase[i])); // <- double-in-float, float-literals
    out[i] = total;
}
