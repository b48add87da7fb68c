// Adds two vectors of the first argument's length, as often as the second says, and tests the sum.
#include <cstdlib>

__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

int main(int, char **words)
{
    int n = atoi(words[1]), launches = atoi(words[2]);
    size_t bytes = n * sizeof(float);
    float *values = (float *)malloc(bytes), *d_a, *d_b, *d_c;
    for (int i = 0; i < n; i++)
        values[i] = i % 1000;
    cudaMalloc(&d_a, bytes);
    cudaMalloc(&d_b, bytes);
    cudaMalloc(&d_c, bytes);
    cudaMemcpy(d_a, values, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, values, bytes, cudaMemcpyHostToDevice);
    for (int i = 0; i < launches; i++)
        add<<<(n + 255) / 256, 256>>>(d_a, d_b, d_c, n);
    cudaMemcpy(values, d_c, bytes, cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++)
        if (values[i] != 2 * (i % 1000))
            return 1;
}
