/* cudaProfilerStart() and cudaProfilerStop(), which are declared with the rest. */
#include "cuda_runtime_api.h"
