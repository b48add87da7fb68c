// An object with virtual functions in shared memory. With an argument, a second block uses it
// without constructing it.
#include <cstdio>
#include <new>

struct shape {
    __device__ virtual int area(int side) const { return side * side; }
};

__global__ void measure(int *area)
{
    __shared__ long room[1];
    if (blockIdx.x == 0 && threadIdx.x == 0)
        new (room) shape;
    __syncthreads();
    if (threadIdx.x == 3)
        *area = reinterpret_cast<shape *>(room)->area(threadIdx.x);
}

int main(int argc, char **)
{
    int *area;
    cudaMallocManaged(&area, sizeof *area);
    measure<<<argc, 4>>>(area);
    cudaDeviceSynchronize();
    printf("%d\n", *area);
}
