// A kernel whose barrier, shared memory and variables are in another file.
extern __device__ int offset;
extern __managed__ int calls;
__device__ int from_neighbour(int value);

static __global__ void rotate(int *values)
{
    values[threadIdx.x] = from_neighbour(values[threadIdx.x]) + offset;
}

int rotate_on_device(int *values)
{
    rotate<<<1, 4>>>(values);
    cudaDeviceSynchronize();
    return calls;
}
