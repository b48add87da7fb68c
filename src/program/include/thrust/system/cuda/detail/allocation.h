/* Device memory for Thrust's containers and temporaries. Within a kernel, that is the kernel's
 * heap. */
#pragma once

#include <cstdlib>
#include <thrust/detail/raw_pointer_cast.h>
#include <thrust/system/cuda/detail/execution_policy.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system/detail/bad_alloc.h>

THRUST_NAMESPACE_BEGIN
namespace warpwatch
{

enum memory_kind { device_memory, managed_memory, pinned_memory };

inline void *allocate_bytes(std::size_t size_bytes, memory_kind kind)
{
#if WW_THRUST_IS_DEVICE_PASS
    return std::malloc(size_bytes);
#else
    void *memory = nullptr;
    cudaError_t status = kind == device_memory    ? cudaMalloc(&memory, size_bytes)
                         : kind == managed_memory ? cudaMallocManaged(&memory, size_bytes)
                                                  : cudaMallocHost(&memory, size_bytes);
    if (status == cudaSuccess)
        return memory;
    cudaGetLastError();
    throw thrust::system::detail::bad_alloc(cuda_category().message(status));
#endif
}

// Destructors call this, also while an error is being thrown, so it throws none.
inline void free_bytes(void *memory, memory_kind kind)
{
#if WW_THRUST_IS_DEVICE_PASS
    std::free(memory);
#else
    if ((kind == pinned_memory ? cudaFreeHost(memory) : cudaFree(memory)) != cudaSuccess)
        cudaGetLastError();
#endif
}

template <class Derived> void *malloc(execution_policy<Derived> &, std::size_t size_bytes)
{
    return allocate_bytes(size_bytes, device_memory);
}

template <class Derived, class Pointer> void free(execution_policy<Derived> &, Pointer memory)
{
    free_bytes(thrust::raw_pointer_cast(memory), device_memory);
}

// Room for values that are only copied as bytes.
template <class T, bool IsOnDevice> struct staging {
    T *values;

    explicit staging(std::size_t count)
        : values(static_cast<T *>(IsOnDevice ? allocate_bytes(count * sizeof(T), device_memory)
                                             : ::operator new(count * sizeof(T))))
    {
    }
    staging(const staging &) = delete;
    ~staging()
    {
        if (IsOnDevice)
            free_bytes(values, device_memory);
        else
            ::operator delete(values);
    }
};

} // namespace warpwatch
THRUST_NAMESPACE_END
