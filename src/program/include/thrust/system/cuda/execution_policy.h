/* thrust::cuda::par and par_nosync, which may name a stream or an allocator. */
#pragma once

#include <thrust/system/cuda/detail/enter.h>

#include <thrust/detail/allocator_aware_execution_policy.h>
#include <thrust/system/cuda/detail/execution_policy.h>

THRUST_NAMESPACE_BEGIN
namespace warpwatch
{

template <class Derived, bool Waits> struct on_stream : execution_policy<Derived> {
    cudaStream_t stream = 0;

    Derived on(cudaStream_t chosen) const
    {
        Derived copy = static_cast<const Derived &>(*this);
        copy.stream = chosen;
        return copy;
    }
};

template <class Derived, bool Waits> queue queue_of(const on_stream<Derived, Waits> &policy)
{
    return {policy.stream, Waits};
}

template <class Derived> struct waiting : on_stream<Derived, true> {
};
template <class Derived> struct not_waiting : on_stream<Derived, false> {
};

template <template <class> class Base>
struct parallel : Base<parallel<Base>>, thrust::detail::allocator_aware_execution_policy<Base> {
    constexpr parallel()
    {
    }
};

} // namespace warpwatch

namespace system
{
namespace cuda
{
namespace detail
{
typedef thrust::warpwatch::parallel<thrust::warpwatch::waiting> par_t;
}
static constexpr detail::par_t par;
static constexpr thrust::warpwatch::parallel<thrust::warpwatch::not_waiting> par_nosync;
} // namespace cuda
} // namespace system

namespace cuda
{
using thrust::system::cuda::par;
using thrust::system::cuda::par_nosync;
} // namespace cuda
THRUST_NAMESPACE_END

#include <thrust/execution_policy.h>

#include <thrust/system/cuda/detail/leave.h>
