/* cuRAND for kernels, which the build adds to a .cu file that uses it. */
#include <cuda_runtime.h>
#include <curand.h>
