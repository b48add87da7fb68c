// The first CUDA program: its copies take far longer than its kernel.
#include "common.cuh"

#include <vector>

template <typename element, int threads>
__global__ void add(const element *a, const element *b, element *c)
{
    int i = blockIdx.x * threads + threadIdx.x;
    c[i] = a[i] + b[i];
}

int main()
{
    const int count = 1 << 24;
    const size_t bytes = count * sizeof(float);
    std::vector<float> a(count, 1), b(count, 2), c(count);
    float *arrays[3];
    for (float *&array : arrays)
        check(cudaMalloc(&array, bytes));
    check(cudaMemcpy(arrays[0], a.data(), bytes, cudaMemcpyHostToDevice));
    check(cudaMemcpy(arrays[1], b.data(), bytes, cudaMemcpyHostToDevice));
    add<float, 256><<<count / 256, 256>>>(arrays[0], arrays[1], arrays[2]);
    check(cudaMemcpy(c.data(), arrays[2], bytes, cudaMemcpyDeviceToHost));
    for (float *array : arrays)
        check(cudaFree(array));
    printf("%g\n", c[count - 1]);
}
