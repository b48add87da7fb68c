// The host code that nvcc needs around examples/add.cu. It checks the result, as warpwatch does.
#include <vector>

int main()
{
    const int n = 1 << 24;
    const size_t bytes = n * sizeof(float);
    std::vector<float> a(n, 1), b(n, 2), c(n), expected(n);
    float *device_a, *device_b, *device_c;
    cudaMalloc(&device_a, bytes);
    cudaMalloc(&device_b, bytes);
    cudaMalloc(&device_c, bytes);
    cudaMemcpy(device_a, a.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device_b, b.data(), bytes, cudaMemcpyHostToDevice);
    add<<<n / 256, 256>>>(device_a, device_b, device_c, n);
    cudaMemcpy(c.data(), device_c, bytes, cudaMemcpyDeviceToHost);
    add_on_host(a.data(), b.data(), expected.data(), n);
    return c != expected;
}
