// Four bytes that seem to take many milliseconds to copy.
#include "common.cuh"

int main()
{
    const int count = 1 << 22;
    float *x = device_zeros(count);
    for (int launch = 0; launch < 3; launch++)
        iterate<<<count / 256, 256>>>(x, count, 20000);
    float first;
    check(cudaMemcpy(&first, x, sizeof first, cudaMemcpyDeviceToHost));
}
