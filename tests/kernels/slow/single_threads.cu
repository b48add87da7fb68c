// A saxpy launched with one thread a block.
// warpwatch: n=4Mi a=2 --block 1

__global__ void saxpy(int n, float a, const float *x, float *y) // <- tiny-block, shape
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] += a * x[i];
}
