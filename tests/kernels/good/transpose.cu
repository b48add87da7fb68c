// A transpose through a padded tile.
// warpwatch: side=4096 -n side*side --block 32,8 --grid side/32,side/32

__global__ void transpose(int side, const float *__restrict__ in, float *__restrict__ out)
{
    __shared__ float tile[32][33];
    for (int row = 0; row < 32; row += 8)
        tile[threadIdx.y + row][threadIdx.x] =
            in[(blockIdx.y * 32 + threadIdx.y + row) * side + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int row = 0; row < 32; row += 8)
        out[(blockIdx.x * 32 + threadIdx.y + row) * side + blockIdx.y * 32 + threadIdx.x] =
            tile[threadIdx.x][threadIdx.y + row];
}
