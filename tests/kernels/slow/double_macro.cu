// Logistic growth, with the step in a macro.
// warpwatch: n=1Mi

#define DT 1e-2

__global__ void grow(int n, float *share)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float value = share[i];
    for (int step = 0; step < 300; step++)
        value += DT * value * (1 - value); // <- double-in-float, float-literals
    share[i] = value;
}
