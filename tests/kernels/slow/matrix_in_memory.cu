// A matrix product that accumulates in its output.
// warpwatch: side=768 -n side*side c=zeros --block 32,8 --grid side/32,side/8

__global__ void multiply(int side, float a[], float b[], float c[])
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side)
        return;
    for (int k = 0; k < side; k++)
        c[y * side + x] += a[y * side + k] * b[k * side + x]; // <- memory-in-loop, restrict
}
