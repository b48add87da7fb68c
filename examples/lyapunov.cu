// The Lyapunov exponent of the logistic map, x <- r x (1 - x), with one thread for each r. It is
// negative where the orbit settles, positive where it is chaotic, and ln 2 at r = 4.
// This is the kernel as one first writes it. With -DREAL=double it computes in double precision.
// warpwatch: n=1Mi steps=1000 x=uniform:0.1:0.9 r=linspace:2.5:4 sum=zeros
#ifndef REAL
#define REAL float
#endif

__global__ void orbit(int n, int steps, REAL *x, const REAL *r, REAL *sum)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int step = 0; step < steps; step++) {
        sum[i] += log(fabs(r[i] - 2 * r[i] * x[i]));
        x[i] = r[i] * x[i] * (1.0 - x[i]);
    }
    sum[i] /= steps;
}
