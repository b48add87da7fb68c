// An axpy in double precision, as it is meant to be.
// warpwatch: n=16Mi

__global__ void axpy(int n, const double *__restrict__ x, double *__restrict__ y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] += 0.5 * x[i];
}
