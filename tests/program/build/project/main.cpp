// Host code that is not compiled as CUDA.
#include <cstdio>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

int rotate_on_device(int *values);

int main()
{
    int *values;
    cudaMallocManaged(&values, 4 * sizeof *values);
    for (int i = 0; i < 4; i++)
        values[i] = i;
    int calls = rotate_on_device(values);
    printf("%d %d %d %g\n", values[0], values[3], calls, __half2float(__float2half(2049)));
}
