/* CUDA's errors as Thrust's exceptions. */
#pragma once

#include <thrust/system/cuda/detail/enter.h>

#include <cuda_runtime.h>
#include <thrust/system/error_code.h>
#include <thrust/system/system_error.h>

THRUST_NAMESPACE_BEGIN
namespace system
{

inline const error_category &cuda_category()
{
    struct category : error_category {
        const char *name() const override
        {
            return "cuda";
        }
        std::string message(int code) const override
        {
            cudaError_t error = cudaError_t(code);
            return std::string(cudaGetErrorName(error)) + ": " + cudaGetErrorString(error);
        }
    };
    static const category only;
    return only;
}

} // namespace system

using system::cuda_category;

namespace warpwatch
{

inline void require(cudaError_t status, const char *what)
{
    if (status == cudaSuccess)
        return;
    cudaGetLastError();
    throw thrust::system::system_error(status, cuda_category(), what);
}

} // namespace warpwatch
THRUST_NAMESPACE_END

#include <thrust/system/cuda/detail/leave.h>
