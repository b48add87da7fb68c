// Independent multiply-adds in registers.
// warpwatch: n=1Mi

__global__ void chains(int n, float *__restrict__ x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float a = x[i], b = a + 1, c = a + 2, d = a + 3;
#pragma unroll 32
    for (int step = 0; step < 1024; step++) {
        a = fmaf(a, 0.99f, 0.25f);
        b = fmaf(b, 0.99f, 0.25f);
        c = fmaf(c, 0.99f, 0.25f);
        d = fmaf(d, 0.99f, 0.25f);
    }
    x[i] = a + b + c + d;
}
