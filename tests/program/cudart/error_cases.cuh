// What a GPU refuses, and the errors that last.
#include <cassert>

__global__ void __launch_bounds__(64) bounded() {}

__global__ void fail(int how)
{
    assert(how != 1);
    if (how == 2) __trap();
}

CASE(launches_keep_to_an_h100s_limits)
{
    GIVES(cudaErrorInvalidConfiguration, fail<<<1, 1025>>>(0), cudaGetLastError());
    GIVES(cudaErrorInvalidConfiguration, fail<<<1, dim3(64, 32)>>>(0), cudaGetLastError());
    GIVES(cudaErrorInvalidConfiguration, fail<<<0, 1>>>(0), cudaGetLastError());
    GIVES(cudaErrorInvalidConfiguration, fail<<<dim3(1, 65536), 1>>>(0), cudaGetLastError());
    GIVES(cudaErrorInvalidValue, bounded<<<1, 65>>>(), cudaGetLastError());
    OK(bounded<<<1, 64, 48 << 10>>>(), cudaGetLastError());
    GIVES(cudaErrorInvalidValue, bounded<<<1, 64, 100 << 10>>>(), cudaGetLastError());
    OK(cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10));
    OK(bounded<<<1, 64, 100 << 10>>>(), cudaGetLastError());
    GIVES(cudaErrorInvalidValue, cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, 228 << 10));
    GIVES(cudaErrorCooperativeLaunchTooLarge, cudaLaunchCooperativeKernel(bounded, 132 * 32 + 1, 64, nullptr));
    GIVES(cudaErrorInvalidDeviceFunction, cudaLaunchKernel(pinned_zero, 1, 1, nullptr));
    int blocks, grid, block;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 64, 100 << 10));
    OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, fail));
    EXPECT(blocks == 2 && grid == 264 && block == 1024);
    OK(cudaDeviceSynchronize());
}

CASE(wrong_calls_on_memory_fail_and_are_forgotten)
{
    int host[4], *x;
    GIVES(cudaErrorMemoryAllocation, cudaMalloc(&x, size_t(1) << 40));
    GIVES(cudaErrorMemoryAllocation, cudaMalloc(&x, size_t(-4)));
    OK(cudaMalloc(&x, 8));
    GIVES(cudaErrorInvalidValue, cudaMemcpy(x, host, 12, cudaMemcpyHostToDevice));
    GIVES(cudaErrorInvalidValue, cudaMemcpy(x, host, 8, cudaMemcpyDeviceToHost));
    GIVES(cudaErrorInvalidValue, cudaMemcpy(host, x, 8, cudaMemcpyHostToDevice));
    GIVES(cudaErrorInvalidValue, cudaMemset(host, 0, 4));
    GIVES(cudaErrorInvalidValue, cudaFree(x + 1));
    GIVES(cudaErrorInvalidValue, cudaFree(host));
    GIVES(cudaErrorInvalidValue, cudaFreeHost(x));
    GIVES(cudaErrorInvalidDevice, cudaSetDevice(1));
    OK(cudaFree(x));
    GIVES(cudaErrorInvalidValue, cudaMemcpy(host, x, 8, cudaMemcpyDeviceToHost));
    EXPECT(cudaFree(x) == cudaErrorInvalidValue && cudaFree(nullptr) == cudaSuccess);
    EXPECT(cudaPeekAtLastError() == cudaErrorInvalidValue);
    EXPECT(cudaGetLastError() == cudaErrorInvalidValue && cudaGetLastError() == cudaSuccess);
}

static void expect_sticky(cudaError_t error)
{
    void *x;
    OK(cudaGetLastError());
    GIVES(error, cudaDeviceSynchronize());
    GIVES(error, cudaGetLastError());
    GIVES(error, cudaMalloc(&x, 4));
    OK(cudaDeviceReset());
}

CASE(a_kernels_fault_lasts_until_a_reset)
{
    int host = 0, *x;
    append<<<1, 1>>>(&host, 1);
    expect_sticky(cudaErrorIllegalAddress);
    OK(cudaMalloc(&x, 4));
    append<<<1, 1>>>(x + (1 << 20), 1);
    expect_sticky(cudaErrorIllegalAddress);
    fail<<<1, 1>>>(1);
    expect_sticky(cudaErrorAssert);
    fail<<<1, 1>>>(2);
    expect_sticky(cudaErrorLaunchFailure);
    EXPECT(host == 0);
}

CASE(the_device_says_that_it_is_the_cpu)
{
    cudaDeviceProp properties;
    int bytes;
    OK(cudaGetDeviceProperties(&properties, 0));
    OK(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    EXPECT(strstr(properties.name, "CPU") && properties.major == 9 && bytes == 232448);
    EXPECT(strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory") == 0);
}
