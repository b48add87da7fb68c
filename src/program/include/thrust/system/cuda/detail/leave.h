/* Gives back the macros that enter.h hid. */
#pragma pop_macro("__CUDACC__")
#pragma pop_macro("__CUDA_ARCH__")
#pragma pop_macro("__NVCC__")
#pragma pop_macro("__host__")
#pragma pop_macro("__device__")
#pragma pop_macro("__forceinline__")
