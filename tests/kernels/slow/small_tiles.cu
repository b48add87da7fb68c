// A stencil in blocks of 2 x 2.
// warpwatch: width=2048 height=2048 -n width*height --block 2,2 --grid width/2,height/2

__global__ void smooth(int width, int height, const float *in, float *out) // <- tiny-block, shape
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int i = y * width + x;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}
