// An integer argument makes a logarithm a double one.
// warpwatch: n=1Mi

__global__ void weigh(int n, const int *counts, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float total = 0;
    for (int k = 2; k < 34; k++)
        total += (float)log(counts[i] + k); // <- double-in-float, float-functions
    out[i] = total;
}
