// Launch bounds that leave too few registers.
// warpwatch: n=256Ki rounds=40

__global__ void __launch_bounds__(256, 8) mix(int n, int rounds, float *x) // <- register-spill, launch-bounds
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float state[48];
#pragma unroll
    for (int k = 0; k < 48; k++)
        state[k] = x[i] + k;
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int k = 0; k < 48; k++)
            state[k] = 0.5f * state[k] + state[(k + 17) % 48] * 0.25f;
    }
    float total = 0;
#pragma unroll
    for (int k = 0; k < 48; k++)
        total += state[k];
    x[i] = total;
}
