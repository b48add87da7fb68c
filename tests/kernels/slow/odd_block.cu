// Integer hashing in blocks of one warp and one thread.
// warpwatch: n=1Mi --block 33

__global__ void scramble(int n, unsigned *keys) // <- partial-warp, shape
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned key = keys[i];
    for (int round = 0; round < 500; round++)
        key = (key ^ (key >> 15)) * 2246822519u;
    keys[i] = key;
}
