/* The pointers, memory resources and allocators of device, managed and pinned memory. */
#pragma once

#include <thrust/system/cuda/detail/enter.h>

#include <thrust/memory.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/memory_resource.h>
#include <thrust/system/cuda/detail/allocation.h>

THRUST_NAMESPACE_BEGIN
namespace system
{
namespace cuda
{

template <class T> using reference = thrust::tagged_reference<T, tag>;
template <class T> using pointer = thrust::pointer<T, tag, reference<T>>;
template <class T>
using universal_pointer = thrust::pointer<T, tag, typename std::add_lvalue_reference<T>::type>;

template <class Pointer, warpwatch::memory_kind Kind>
struct resource final : thrust::mr::memory_resource<Pointer> {
    Pointer do_allocate(std::size_t size_bytes, std::size_t = 0) override
    {
        return Pointer(warpwatch::allocate_bytes(size_bytes, Kind));
    }
    void do_deallocate(Pointer memory, std::size_t, std::size_t) override
    {
        warpwatch::free_bytes(memory.get(), Kind);
    }
};

typedef resource<pointer<void>, warpwatch::device_memory> memory_resource;
typedef resource<universal_pointer<void>, warpwatch::managed_memory> universal_memory_resource;
typedef resource<universal_pointer<void>, warpwatch::pinned_memory>
    universal_host_pinned_memory_resource;

template <class T> using allocator = thrust::mr::stateless_resource_allocator<T, memory_resource>;
template <class T>
using universal_allocator = thrust::mr::stateless_resource_allocator<T, universal_memory_resource>;
template <class T>
using universal_host_pinned_allocator =
    thrust::mr::stateless_resource_allocator<T, universal_host_pinned_memory_resource>;

template <class T> pointer<T> malloc(std::size_t count)
{
    return allocator<T>().allocate(count);
}

inline pointer<void> malloc(std::size_t size_bytes)
{
    return memory_resource().do_allocate(size_bytes);
}

inline void free(pointer<void> memory)
{
    memory_resource().do_deallocate(memory, 0, 0);
}

} // namespace cuda
} // namespace system

namespace cuda
{
using namespace thrust::system::cuda;
}
THRUST_NAMESPACE_END

#include <thrust/system/cuda/detail/leave.h>
