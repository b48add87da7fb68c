/* More atomic functions, which the build adds to a .cu file that uses them. */
#include <cuda_runtime.h>
