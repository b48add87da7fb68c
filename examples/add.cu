// Adds two vectors. The host function is the reference: warpwatch checks the kernel against it,
// and times both.
// warpwatch: -n 16Mi --reference add_on_host

__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

void add_on_host(const float *a, const float *b, float *c, int n)
{
    for (int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}
