// Kernels in many styles, whose requests, sectors and wavefronts are counted. main() launches each once.
#include <cuda_fp16.h>
#include <vector>

struct Particle { float x, y, z, charge, mass; };
struct __align__(16) Pixel { float red, green, blue, alpha; };

__global__ void copy_wide(const float4 *in, float4 *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i];
}

__global__ void copy_shifted(const float *in, float *out, int n, int shift)
{
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i + shift < n; i += gridDim.x * blockDim.x)
        out[i] = in[i + shift];
}

__global__ void every_third(const double *in, double *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (3 * i < n) out[i] = in[3 * i];
}

__global__ void push(Particle *particles, int n, float step)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Particle &p = particles[i];
    p.x += step * p.charge / p.mass;
    p.y -= step * p.charge / p.mass;
}

__global__ void darken(const Pixel *in, Pixel *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Pixel pixel = in[i];
    pixel.red *= pixel.alpha;
    pixel.green *= pixel.alpha;
    pixel.blue *= pixel.alpha;
    out[i] = pixel;
}

__global__ void grey(const uchar3 *image, unsigned char *out, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    uchar3 colour = image[y * width + x];
    out[y * width + x] = (colour.x * 77 + colour.y * 150 + colour.z * 29) >> 8;
}

__global__ void gather(const float *table, const int *index, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = table[index[i]];
}

__global__ void sparse_product(const int *starts, const int *columns, const float *values, const float *x, float *y, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
}

__global__ void accumulate_in_place(const float *a, float *sums, int rows, int columns)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= columns) return;
    for (int row = 0; row < rows; row++)
        sums[column] += a[row * columns + column];
}

__global__ void accumulate_restricted(const float *__restrict__ a, float *__restrict__ sums, int rows, int columns)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= columns) return;
    for (int row = 0; row < rows; row++)
        sums[column] += a[row * columns + column];
}

__global__ void polynomial(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] > 0.5f ? x[i] * x[i] * x[i] : 2 * x[i] + 1;
}

__constant__ float weights[9];

__global__ void blur(const float *in, float *out, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (x + dx >= 0 && x + dx < width && y + dy >= 0 && y + dy < height)
                sum += weights[3 * dy + dx + 4] * in[(y + dy) * width + x + dx];
    out[y * width + x] = sum;
}

__global__ void tiled_product(const float *a, const float *b, float *c, int n)
{
    __shared__ float left[16][16], right[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, column = blockIdx.x * 16 + tx;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[ty][tx] = a[row * n + start + tx];
        right[ty][tx] = b[(start + ty) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[ty][k] * right[k][tx];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void strided_tree(const int *x, int *sums)
{
    extern __shared__ int partial[];
    partial[threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        unsigned place = 2 * step * threadIdx.x;
        if (place < blockDim.x) partial[place] += partial[place + step];
        __syncthreads();
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

__global__ void block_scan(const float *x, float *y)
{
    __shared__ float sums[2][256];
    int t = threadIdx.x, side = 0;
    sums[0][t] = x[blockIdx.x * 256 + t];
    __syncthreads();
    for (int distance = 1; distance < blockDim.x; distance *= 2, side = 1 - side) {
        sums[1 - side][t] = sums[side][t] + (t >= distance ? sums[side][t - distance] : 0);
        __syncthreads();
    }
    y[blockIdx.x * 256 + t] = sums[side][t];
}

__global__ void transpose_doubles(const double *in, double *out, int n)
{
    __shared__ double tile[16][16];
    tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 16 + threadIdx.y) * n + blockIdx.x * 16 + threadIdx.x];
    __syncthreads();
    out[(blockIdx.x * 16 + threadIdx.y) * n + blockIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void reverse_wide(const float4 *in, float4 *out)
{
    __shared__ float4 staged[256];
    staged[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
    __syncthreads();
    out[blockIdx.x * 256 + threadIdx.x] = staged[255 - threadIdx.x];
}

__global__ void nearest(const float2 *points, const float2 *centres, int *labels, int count)
{
    __shared__ float2 staged[64];
    if (threadIdx.x < count) staged[threadIdx.x] = centres[threadIdx.x];
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    float least = 1e30f;
#pragma unroll 1
    for (int k = 0; k < count; k++) {
        float dx = points[i].x - staged[k].x, dy = points[i].y - staged[k].y;
        if (dx * dx + dy * dy < least) least = dx * dx + dy * dy, best = k;
    }
    labels[i] = best;
}

__global__ void scale_halves(__half2 *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = __hmul2(x[i], __float2half2_rn(0.5f));
}

__global__ void chunks(const int *x, int *sums, int length)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int k = 0; k < length; k++)
        if (x[i * length + k] % 3 == 0) sum += x[i * length + k];
    if (sum % 2) sums[i] = sum;
}

__global__ void lower_triangle(const float *a, const float *x, float *y, int n)
{
    int row = blockIdx.x;
    float sum = 0;
    for (int column = threadIdx.x; column <= row; column += 32) sum += a[row * n + column] * x[column];
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x == 0) y[row] = sum;
}

template <class T, class Value> T *upload(int count, Value value)
{
    std::vector<T> values(count);
    for (int i = 0; i < count; i++) values[i] = value(i);
    T *array;
    cudaMalloc(&array, count * sizeof(T));
    cudaMemcpy(array, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    return array;
}

unsigned scramble(unsigned i) { return (i * 2654435761u ^ i >> 3) * 2246822519u >> 8; }

int main()
{
    const int n = 1 << 16, side = 256, blocks = n / 256;
    float *in = upload<float>(5 * n, [](int i) { return 0.01f + scramble(i) % 1000 / 1000.0f; });
    float *out = upload<float>(5 * n, [](int) { return 1.0f; });
    int *index = upload<int>(n, [](int i) { return scramble(i) % n; });
    int *starts = upload<int>(n / 8 + 1, [](int i) { return 8 * i - (i ? scramble(i) % 8 : 0); });
    dim3 tiles(side / 16, side / 16), tile(16, 16);
    copy_wide<<<blocks, 256>>>((float4 *)in, (float4 *)out, n);
    copy_shifted<<<32, 256>>>(in, out, n, 3);
    every_third<<<blocks / 2, 256>>>((double *)in, (double *)out, n);
    push<<<blocks, 256>>>((Particle *)out, n, 0.1f);
    darken<<<blocks, 256>>>((Pixel *)in, (Pixel *)out, n);
    grey<<<tiles, tile>>>((uchar3 *)in, (unsigned char *)out, side, side);
    gather<<<blocks, 256>>>(in, index, out, n);
    sparse_product<<<blocks / 8, 256>>>(starts, index, in, in + n, out, n / 8);
    accumulate_in_place<<<4, 256>>>(in, out, 64, 1024);
    accumulate_restricted<<<4, 256>>>(in, out, 64, 1024);
    polynomial<<<blocks, 256>>>(in, out, n);
    blur<<<tiles, tile>>>(in, out, side, side);
    tiled_product<<<dim3(8, 8), tile>>>(in, in + n, out, 128);
    strided_tree<<<blocks, 256, 256 * sizeof(int)>>>(index, (int *)out);
    block_scan<<<blocks, 256>>>(in, out);
    transpose_doubles<<<tiles, tile>>>((double *)in, (double *)out, side);
    reverse_wide<<<blocks, 256>>>((float4 *)in, (float4 *)out);
    nearest<<<blocks / 4, 256>>>((float2 *)in, (float2 *)in + n, (int *)out, 40);
    scale_halves<<<blocks, 256>>>((__half2 *)out, n);
    chunks<<<blocks / 4, 256>>>(index, (int *)out, 4);
    lower_triangle<<<side, 32>>>(in, in + n, out, side);
    return cudaDeviceSynchronize() != cudaSuccess;
}
