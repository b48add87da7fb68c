// Heat spreading over a plate whose edges keep their temperature. Each step reads one array and
// writes the other, and then the two change places.
// warpwatch: width=512 height=512 rate=0.2 -n width*height out=zeros
// warpwatch: --block 32,8 --grid width/block.x,height/block.y --iterations 100 --swap in,out
// warpwatch: --reference step_on_host

__global__ void heat_step(const float *in, float *out, int width, int height, float rate)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    int i = y * width + x;
    float change = 0;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
        change = in[i - 1] + in[i + 1] + in[i - width] + in[i + width] - 4 * in[i];
    out[i] = in[i] + rate * change;
}

// One step: it is repeated with the same swaps.
void step_on_host(const float *in, float *out, int width, int height, float rate)
{
    for (int i = 0; i < width * height; i++)
        out[i] = in[i];
    for (int y = 1; y < height - 1; y++) {
        for (int i = y * width + 1; i < (y + 1) * width - 1; i++) {
            float around = in[i - 1] + in[i + 1] + in[i - width] + in[i + width];
            out[i] += rate * (around - 4 * in[i]);
        }
    }
}
