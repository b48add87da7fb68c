// A vector add, 16 bytes at a time.
// warpwatch: n=8Mi

__global__ void add(int n, const float4 *__restrict__ a, const float4 *__restrict__ b,
                    float4 *__restrict__ c)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float4 x = a[i], y = b[i];
    c[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
}
