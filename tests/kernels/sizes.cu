// Kernels whose sizes are not all n. Those called wrong_... have a bug.
#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x
#define PLACE                                                                                      \
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y

__global__ void square(float *a, int n)
{
    INDEX;
    if (i < n * n)
        a[i] = 1;
}

__global__ void by_columns(float *a, int n)
{
    INDEX;
    if (i < n * n)
        a[i % n * n + i / n] = 1;
}

__global__ void striding(float *a, int n)
{
    for (INDEX; i < n * n; i += gridDim.x * blockDim.x)
        a[i] = 1;
}

__global__ void one_block(float *a, int n)
{
    if (threadIdx.x < n * n)
        a[threadIdx.x] = 1;
}

__global__ void one_tile(float *a, int n) { a[threadIdx.y * n + threadIdx.x] = 1; }

__global__ void total(const float *a, float *sum, int n)
{
    INDEX;
    if (i < n * n)
        atomicAdd(sum, a[i]);
}

__global__ void row_sums(const float *a, float *sums, int n)
{
    INDEX;
    if (i >= n)
        return;
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[i * n + j];
    sums[i] = sum;
}

void row_sums_on_host(const float *a, float *sums, int n)
{
    for (int i = 0; i < n; i++) {
        sums[i] = 0;
        for (int j = 0; j < n; j++)
            sums[i] += a[i * n + j];
    }
}

__global__ void block_a_row(float *a, int rows, int cols)
{
    for (int col = threadIdx.x; col < cols; col += blockDim.x)
        a[blockIdx.x * cols + col] = 1;
}

__global__ void product(const float *a, const float *b, float *c, int m, int n, int k)
{
    PLACE;
    if (y >= m || x >= n)
        return;
    float sum = 0;
    for (int j = 0; j < k; j++)
        sum += a[y * k + j] * b[j * n + x];
    c[y * n + x] = sum;
}

// It has no guard, so n must be a multiple of 16.
__global__ void tiled(const float *in, float *out, int n)
{
    __shared__ float tile[16][16];
    PLACE;
    tile[threadIdx.y][threadIdx.x] = in[y * n + x];
    __syncthreads();
    out[(blockIdx.x * 16 + threadIdx.y) * n + blockIdx.y * 16 + threadIdx.x] =
        tile[threadIdx.x][threadIdx.y];
}

__global__ void stencil(const float *in, float *out, int width, int height)
{
    PLACE;
    int at = y * width + x;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        out[at] = in[at - 1] + in[at + 1] + in[at - width] + in[at + width];
}

__global__ void cube(const float *in, float *out, int n)
{
    PLACE;
    int z = blockIdx.z, at = (z * n + y) * n + x;
    if (x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1)
        out[at] = in[at - n * n] + in[at + n * n];
}

__global__ void bin_fractions(const float *values, int *bins, int n)
{
    INDEX;
    if (i < n)
        atomicAdd(&bins[int(values[i] * 5000)], 1);
}

__global__ void lengths(const float *points, float *out, int n)
{
    INDEX;
    if (i < n)
        out[i] = points[3 * i] + points[3 * i + 1] + points[3 * i + 2];
}

struct pair {
    float first;
    int second;
};

__global__ void pairs(pair *both, int n)
{
    INDEX;
    if (i < n)
        both[2 * i] = both[2 * i + 1];
}

__global__ void histogram(const int *values, int *bins, int n)
{
    INDEX;
    if (i < n)
        atomicAdd(&bins[values[i]], 1);
}

__global__ void count_positive(const float *values, int *found, int items)
{
    INDEX;
    if (i < items && values[i] > 0)
        atomicAdd(found, 1);
}

__global__ void block_sums(const float *in, float *partial, int n)
{
    INDEX;
    if (i < n)
        atomicAdd(partial + blockIdx.x, in[i]);
}

__global__ void filter(const float *in, const float *weights, float *out, int taps, int n)
{
    INDEX;
    if (i >= n)
        return;
    float sum = 0;
    for (int tap = 0; tap < taps; tap++)
        sum += in[i + tap] * weights[tap];
    out[i] = sum;
}

__global__ void look_up(const int *ids, const float *table, float *out, int width, int n)
{
    INDEX;
    for (int j = 0; i < n && j < width; j++)
        out[i * width + j] = table[ids[i] * width + j];
}

__global__ void copied_rows(float *a, int width, int height)
{
    uint3 thread = threadIdx, block = blockIdx;
    int x = block.x * blockDim.x + thread.x, y = block.y * blockDim.y + thread.y;
    if (x < width && y < height)
        a[y * width + x] = 1;
}

__global__ void copied_flat(float *a, int n)
{
    uint3 thread = threadIdx, block = blockIdx;
    int i = block.x * blockDim.x + thread.x;
    if (i < n)
        a[i] = 1;
}

__global__ void wrong_unguarded(float *a, int n)
{
    INDEX;
    a[i] = 1;
}

__global__ void wrong_guard(float *a, int n)
{
    INDEX;
    if (i <= n * n)
        a[i] = 1;
}

__global__ void wrong_whole_blocks(float *a, int n)
{
    INDEX;
    if (blockIdx.x * blockDim.x < n)
        a[i] = 1;
}

__global__ void wrong_row_length(float *a, int rows, int cols)
{
    INDEX;
    for (int col = 0; i < rows && col < cols; col++)
        a[i * rows + col] = 1;
}

__global__ void wrong_tiles(float *a, int width, int height)
{
    PLACE;
    a[y * width + x] = 1;
}

__global__ void wrong_sum(const float *in, float *sum, int n)
{
    if (blockIdx.x == 0 && threadIdx.x == 0 && n > 0)
        *sum = in[n - 1];
}

void sum_on_host(const float *in, float *sum, int n)
{
    double all = 0;
    for (int i = 0; i < n; i++)
        all += in[i];
    *sum = all;
}

__global__ void wrong_histogram(const int *values, int *bins, int n)
{
    if (threadIdx.x < n)
        atomicAdd(&bins[values[threadIdx.x] % 256], 1);
}

void histogram_on_host(const int *values, int *bins, int n)
{
    for (int i = 0; i < n; i++)
        bins[values[i] % 256]++;
}
