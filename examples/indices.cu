// Each thread says who it is, and writes its place in the grid.
// warpwatch: --grid 2 --block 2,2 place=full:-1 --expect place=iota
#include <stdio.h>

__global__ void indices(int *place)
{
    int within_block = threadIdx.y * blockDim.x + threadIdx.x;
    int i = blockIdx.x * blockDim.x * blockDim.y + within_block;
    printf("block %d, thread (%d, %d) is number %d\n", blockIdx.x, threadIdx.x, threadIdx.y, i);
    place[i] = i;
}
