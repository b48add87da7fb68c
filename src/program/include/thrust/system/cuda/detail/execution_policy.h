/* The tag of device memory, and the system of a call that has both host and device iterators. */
#pragma once

#include <cuda_runtime.h>
#include <thrust/detail/config.h>
#include <thrust/detail/execution_policy.h>
#include <thrust/iterator/detail/any_system_tag.h>
#include <thrust/system/cpp/detail/execution_policy.h>

THRUST_NAMESPACE_BEGIN
namespace warpwatch
{

struct tag;
template <class Derived> struct execution_policy;

template <> struct execution_policy<tag> : thrust::execution_policy<tag> {
    typedef tag tag_type;
};

struct tag : execution_policy<tag> {
};

template <class Derived> struct execution_policy : thrust::execution_policy<Derived> {
    typedef tag tag_type;
    operator tag() const
    {
        return tag();
    }
};

// Where a call's work goes, and whether a call that has no result waits for it.
struct queue {
    cudaStream_t stream;
    bool waits;
};

template <class Derived> queue queue_of(const execution_policy<Derived> &)
{
    return {0, true};
}

template <cudaMemcpyKind Kind> struct crossing : thrust::execution_policy<crossing<Kind>> {
    queue place;
    explicit crossing(queue place) : place(place)
    {
    }
};

typedef crossing<cudaMemcpyHostToDevice> to_device;
typedef crossing<cudaMemcpyDeviceToHost> to_host;

template <class Device, class Host>
to_host select_system(const execution_policy<Device> &device,
                      const thrust::cpp::execution_policy<Host> &)
{
    return to_host(queue_of(static_cast<const Device &>(device)));
}

template <class Host, class Device>
to_device select_system(const thrust::cpp::execution_policy<Host> &,
                        const execution_policy<Device> &device)
{
    return to_device(queue_of(static_cast<const Device &>(device)));
}

} // namespace warpwatch

namespace system
{
namespace cuda
{
using thrust::warpwatch::execution_policy;
using thrust::warpwatch::tag;
} // namespace cuda
} // namespace system

namespace cuda
{
using thrust::warpwatch::execution_policy;
using thrust::warpwatch::tag;
} // namespace cuda
THRUST_NAMESPACE_END
