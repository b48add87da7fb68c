/* The C library's functions for kernels, which the build adds to a .cu file that uses them. */
#include <cuda_runtime.h>
