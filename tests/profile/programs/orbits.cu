// The naive Lyapunov kernel, one thread a block. Prints a checksum of the result.
#include "../../../examples/lyapunov.cu"
#include "common.cuh"

#include <vector>

int main()
{
    const int count = 1 << 20;
    std::vector<float> x(count), r(count);
    for (int i = 0; i < count; i++) {
        x[i] = 0.1f + 0.8f * (i % 997) / 997;
        r[i] = 2.5f + 1.5f * i / (count - 1);
    }
    float *device_x = device_zeros(count);
    float *device_r = device_zeros(count);
    float *sum = device_zeros(count);
    check(cudaMemcpy(device_x, x.data(), count * sizeof(float), cudaMemcpyDefault));
    check(cudaMemcpy(device_r, r.data(), count * sizeof(float), cudaMemcpyDefault));
    orbit<<<count, 1>>>(count, 1000, device_x, device_r, sum);
    print_checksum(sum, count);
}
