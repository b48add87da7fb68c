// One kernel for each way in which main() can hand memory to it. -k chooses.
#include <cstdio>

struct Table {
    int count;
    float *values;
};
struct Point {
    float x;
    int weight;
};

__constant__ float weights[3];
__constant__ Point origin;
__device__ int offset = 5;
__device__ float *stored;

__global__ void variables(float *out)
{
    out[threadIdx.x] = weights[threadIdx.x] * stored[threadIdx.x] + offset + origin.weight;
}

__global__ void linked(const Table *tables, float **rows, float *out)
{
    out[threadIdx.x] = tables[1].values[tables[1].count - 1] + rows[threadIdx.x][1];
}

__global__ void halves(const float *middle, float *end, const float *unused, int reach)
{
    if (!unused) end[threadIdx.x] = middle[(int)threadIdx.x - 1] + middle[reach];
}

__global__ void overrun(const Table *tables, float *out)
{
    out[threadIdx.x] = tables[1].values[tables[1].count];
}

__global__ void gather(const Point *points, const float *in, float *out)
{
    out[threadIdx.x] = in[points[threadIdx.x].weight - 100];
}

__global__ void accumulate(const float *in, float *sums) { sums[threadIdx.x] += in[threadIdx.x]; }

__global__ void assign(const float *in, float *sums) { sums[threadIdx.x] = in[threadIdx.x]; }

void copy_on_host(const float *in, float *sums)
{
    for (int i = 0; i < 4; i++) sums[i] = in[i];
}

template <class T, int Factor> __global__ void times(const float *in, T *out)
{
    out[threadIdx.x] = in[threadIdx.x] * Factor;
}

template <class Function> __global__ void apply(float *out, Function function)
{
    out[threadIdx.x] = function(threadIdx.x);
}

__global__ void never_launched(float *out) { out[0] = 1; }

template <class T> T *upload(const T *values, int count)
{
    T *copy;
    cudaMalloc(&copy, count * sizeof(T));
    if (values) cudaMemcpy(copy, values, count * sizeof(T), cudaMemcpyHostToDevice);
    return copy;
}

int main()
{
    float numbers[] = {1, 2, 3, 4, 5, 6, 7, 8}, some_weights[] = {10, 20, 30};
    float *in = upload(numbers, 8), *other = upload(numbers + 4, 4), *out = upload(numbers, 3);
    int seven = 7;
    Point point = {0.5f, 100};
    cudaMemcpyToSymbol(weights, some_weights, sizeof weights);
    cudaMemcpyToSymbol(offset, &seven, sizeof seven);
    cudaMemcpyToSymbol(origin, &point, sizeof point);
    cudaMemcpyToSymbol(stored, &other, sizeof other);
    variables<<<1, 3>>>(out);

    Table tables[] = {{8, in}, {4, other}};
    float *rows[] = {in, other, in + 2};
    Table *device_tables = upload(tables, 2);
    linked<<<1, 3>>>(device_tables, upload(rows, 3), out);
    overrun<<<1, 3>>>(device_tables, out);

    float *both = upload(numbers, 8);
    halves<<<1, 2>>>(both + 1, both + 6, nullptr, 4);

    Point points[] = {{0, 107}, {0, 100}, {0, 103}};
    gather<<<1, 3>>>(upload(points, 3), in, out);
    accumulate<<<1, 4>>>(in, upload<float>(nullptr, 4));
    assign<<<1, 4>>>(in, upload<float>(nullptr, 4));
    times<double, 3><<<1, 2>>>(in, upload<double>(nullptr, 2));
    apply<<<1, 3>>>(out, [] __device__(int i) { return 2.0f * i; });
    return cudaDeviceSynchronize();
}
