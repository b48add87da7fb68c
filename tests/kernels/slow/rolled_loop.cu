// A loop that may not be unrolled keeps its array out of registers.
// warpwatch: n=1Mi rounds=40

__global__ void shift(int n, int rounds, float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float taps[8] = {x[i], 1, 2, 3, 4, 5, 6, 7};
    for (int round = 0; round < rounds; round++) {
#pragma unroll 1
        for (int k = 1; k < 8; k++)
            taps[k] = 0.5f * (taps[k] + taps[k - 1]); // <- local-array, unroll
    }
    x[i] = taps[7];
}
