// Device code that kernels.cu uses.
__device__ int offset = 100;
__managed__ int calls;

__device__ int from_neighbour(int value)
{
    __shared__ int cells[4];
    cells[threadIdx.x] = value;
    atomicAdd(&calls, 1);
    __syncthreads();
    return cells[(threadIdx.x + 1) % 4];
}
