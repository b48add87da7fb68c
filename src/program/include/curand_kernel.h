/* cuRAND for kernels, which the build adds to a .cu file that uses it. */
#include <cuda_runtime.h>
#include <curand.h>

/* Other files may pass pointers to states around. */
#ifndef __CUDACC__
typedef struct curandStateXORWOW curandStateXORWOW_t, curandState, curandState_t;
#endif
