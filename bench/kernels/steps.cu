// Its time is in proportion to STEPS, which makes a slowdown of a known size.
// warpwatch: n=256Ki

__global__ void steps(int n, float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float value = x[i];
#pragma unroll 20
    for (int step = 0; step < STEPS; step++)
        value = value * 0.999f + 0.5f;
    x[i] = value;
}
