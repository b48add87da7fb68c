// A loop that strides over the grid, on a grid of two blocks.
// warpwatch: n=4Mi --grid 2

__global__ void square(int n, const float *in, float *out) // <- tiny-grid, shape
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[i] = in[i] * in[i];
}
