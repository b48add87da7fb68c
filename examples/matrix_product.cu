// A tiled matrix product with five things to tune: try `warpwatch tune matrix_product.cu`.
// A block of BLOCK_X x BLOCK_Y threads computes a tile, each thread WORK_X x WORK_Y elements of it,
// from slabs of DEPTH columns of a and rows of b. The side must be a multiple of every tile's.
// warpwatch: side=1024 -n side*side --flops 2*side^3
// warpwatch: -DBLOCK_X=16 -DBLOCK_Y=16 -DWORK_X=2 -DWORK_Y=2 -DDEPTH=16
// warpwatch: --block BLOCK_X,BLOCK_Y --grid side/(BLOCK_X*WORK_X),side/(BLOCK_Y*WORK_Y)
// warpwatch: --try BLOCK_X=16,32 --try BLOCK_Y=4..16 --try WORK_X=1..8 --try WORK_Y=1..8
// warpwatch: --try DEPTH=8..32 --where DEPTH*(BLOCK_X*WORK_X+BLOCK_Y*WORK_Y)<=8192
#ifndef BLOCK_X
#define BLOCK_X 16
#define BLOCK_Y 16
#define WORK_X 2
#define WORK_Y 2
#define DEPTH 16
#endif

extern "C" __global__ void multiply(int side, const float *__restrict__ a,
                                    const float *__restrict__ b, float *__restrict__ c)
{
    constexpr int width = BLOCK_X * WORK_X, height = BLOCK_Y * WORK_Y;
    __shared__ float a_slab[height][DEPTH], b_slab[DEPTH][width];
    const int left = blockIdx.x * width, top = blockIdx.y * height;
    const int own = threadIdx.y * BLOCK_X + threadIdx.x;
    float sums[WORK_Y][WORK_X] = {};

    for (int start = 0; start < side; start += DEPTH) {
        for (int i = own; i < height * DEPTH; i += BLOCK_X * BLOCK_Y)
            a_slab[i / DEPTH][i % DEPTH] = a[(top + i / DEPTH) * side + start + i % DEPTH];
        for (int i = own; i < DEPTH * width; i += BLOCK_X * BLOCK_Y)
            b_slab[i / width][i % width] = b[(start + i / width) * side + left + i % width];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEPTH; k++)
#pragma unroll
            for (int y = 0; y < WORK_Y; y++)
#pragma unroll
                for (int x = 0; x < WORK_X; x++)
                    sums[y][x] += a_slab[threadIdx.y + y * BLOCK_Y][k] *
                                  b_slab[k][threadIdx.x + x * BLOCK_X];
        __syncthreads();
    }
#pragma unroll
    for (int y = 0; y < WORK_Y; y++)
#pragma unroll
        for (int x = 0; x < WORK_X; x++)
            c[(top + threadIdx.y + y * BLOCK_Y) * side + left + threadIdx.x + x * BLOCK_X] = sums[y][x];
}
