// A decay with double literals.
// warpwatch: n=1Mi

__global__ void decay(int n, float *level)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float value = level[i];
    for (int step = 0; step < 300; step++)
        value = value * 0.99 + 0.25; // <- double-in-float, float-literals
    level[i] = value;
}
