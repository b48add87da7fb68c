/* Vectors in device, managed and pinned memory. */
#pragma once

#include <thrust/system/cuda/detail/enter.h>

#include <thrust/detail/vector_base.h>
#include <thrust/system/cuda/memory.h>

THRUST_NAMESPACE_BEGIN
namespace system
{
namespace cuda
{

template <class T, class Allocator = allocator<T>>
using vector = thrust::detail::vector_base<T, Allocator>;
template <class T, class Allocator = universal_allocator<T>>
using universal_vector = vector<T, Allocator>;
template <class T>
using universal_host_pinned_vector = vector<T, universal_host_pinned_allocator<T>>;

} // namespace cuda
} // namespace system
THRUST_NAMESPACE_END

#include <thrust/system/cuda/detail/leave.h>
