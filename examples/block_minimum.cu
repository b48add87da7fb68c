// Each block finds the smallest of its values in shared memory, and times itself with clock().
// The ticks differ from run to run, so the check leaves them out.
// warpwatch: --grid 64 --block 256 --shared 4*block --print ticks
// warpwatch: values=normal@2*grid*block smallest=zeros@grid ticks=zeros@grid
#include <time.h>

__global__ void block_minimum(const float *values, float *smallest, clock_t *ticks)
{
    extern __shared__ float candidates[];
    const clock_t began = clock();
    const unsigned own = threadIdx.x;
    const float *pair = values + 2 * (blockIdx.x * blockDim.x + own);

    candidates[own] = fminf(pair[0], pair[1]);
    for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
        __syncthreads();
        if (own < left / 2)
            candidates[own] = fminf(candidates[own], candidates[own + (left + 1) / 2]);
    }
    if (own == 0) {
        smallest[blockIdx.x] = candidates[0];
        ticks[blockIdx.x] = clock() - began;
    }
}
