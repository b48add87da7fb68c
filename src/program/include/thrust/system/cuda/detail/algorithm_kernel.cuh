// The one kernel of Thrust's algorithms.
#pragma once

THRUST_NAMESPACE_BEGIN
namespace warpwatch {

#ifdef WW_THRUST_HAS_KERNELS
template <class Work> __global__ void algorithm(Work work, size_t count)
{
    size_t index = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (index < count)
        work(index);
}

template <class Work> void launch_each(cudaStream_t stream, size_t count, Work work)
{
    unsigned threads = count < 256 ? count : 256;
    algorithm<Work><<<(count + threads - 1) / threads, threads, 0, stream>>>(work, count);
}
#else
template <class Work> void launch_each(cudaStream_t, size_t, Work)
{
    static_assert(sizeof(Work) == 0, "an algorithm on the device needs a .cu file, as with nvcc");
}
#endif

} // namespace warpwatch
THRUST_NAMESPACE_END
