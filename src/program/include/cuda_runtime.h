/* CUDA's runtime, with the forms of its functions that only C++ has. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"
#include "driver_functions.h"

#ifdef __cplusplus
extern "C++" {

template <class T> static WW_WRAPPER cudaError_t cudaMalloc(T **pointer, size_t size)
{
    return ::cudaMalloc((void **)(void *)pointer, size);
}

template <class T>
static WW_WRAPPER cudaError_t cudaMallocHost(T **pointer, size_t size, unsigned flags = 0)
{
    return ::cudaHostAlloc((void **)(void *)pointer, size, flags);
}

template <class T>
static WW_WRAPPER cudaError_t cudaHostAlloc(T **pointer, size_t size, unsigned flags)
{
    return ::cudaHostAlloc((void **)(void *)pointer, size, flags);
}

template <class T>
static WW_WRAPPER cudaError_t cudaMallocManaged(T **pointer, size_t size,
                                                unsigned flags = cudaMemAttachGlobal)
{
    return ::cudaMallocManaged((void **)(void *)pointer, size, flags);
}

template <class T>
static WW_WRAPPER cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width,
                                              size_t height)
{
    return ::cudaMallocPitch((void **)(void *)pointer, pitch, width, height);
}

template <class T>
static WW_WRAPPER cudaError_t cudaMallocAsync(T **pointer, size_t size, cudaStream_t stream)
{
    return ::cudaMallocAsync((void **)(void *)pointer, size, stream);
}

template <class T>
static WW_WRAPPER cudaError_t cudaMallocAsync(T **pointer, size_t size, cudaMemPool_t pool,
                                              cudaStream_t stream)
{
    return ::cudaMallocFromPoolAsync((void **)(void *)pointer, size, pool, stream);
}

template <class T>
static WW_WRAPPER cudaError_t cudaMallocFromPoolAsync(T **pointer, size_t size, cudaMemPool_t pool,
                                                      cudaStream_t stream)
{
    return ::cudaMallocFromPoolAsync((void **)(void *)pointer, size, pool, stream);
}

template <class T>
static WW_WRAPPER cudaError_t cudaHostGetDevicePointer(T **device_pointer, void *host_pointer,
                                                       unsigned flags)
{
    return ::cudaHostGetDevicePointer((void **)(void *)device_pointer, host_pointer, flags);
}

template <class T>
static WW_WRAPPER cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, T *pointer,
                                                       size_t size = 0,
                                                       unsigned flags = cudaMemAttachSingle)
{
    return ::cudaStreamAttachMemAsync(stream, (void *)pointer, size, flags);
}

static WW_WRAPPER cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size,
                                                   cudaMemLocation location, unsigned flags,
                                                   cudaStream_t stream = 0)
{
    return ::cudaMemPrefetchAsync_v2(pointer, size, location, flags, stream);
}

static WW_WRAPPER cudaError_t cudaMemAdvise(const void *pointer, size_t size,
                                            cudaMemoryAdvise advice, cudaMemLocation location)
{
    return ::cudaMemAdvise_v2(pointer, size, advice, location);
}

static WW_WRAPPER cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags)
{
    return ::cudaEventCreateWithFlags(event, flags);
}

#define WW_SYMBOL(symbol) ((const void *)__builtin_addressof(symbol))

template <class T>
static WW_WRAPPER cudaError_t cudaGetSymbolAddress(void **pointer, const T &symbol)
{
    return ::cudaGetSymbolAddress(pointer, WW_SYMBOL(symbol));
}

template <class T> static WW_WRAPPER cudaError_t cudaGetSymbolSize(size_t *size, const T &symbol)
{
    return ::cudaGetSymbolSize(size, WW_SYMBOL(symbol));
}

template <class T>
static WW_WRAPPER cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *source, size_t size,
                                                 size_t offset = 0,
                                                 cudaMemcpyKind kind = cudaMemcpyHostToDevice)
{
    return ::cudaMemcpyToSymbol(WW_SYMBOL(symbol), source, size, offset, kind);
}

template <class T>
static WW_WRAPPER cudaError_t cudaMemcpyToSymbolAsync(const T &symbol, const void *source,
                                                      size_t size, size_t offset = 0,
                                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                                      cudaStream_t stream = 0)
{
    return ::cudaMemcpyToSymbolAsync(WW_SYMBOL(symbol), source, size, offset, kind, stream);
}

template <class T>
static WW_WRAPPER cudaError_t cudaMemcpyFromSymbol(void *target, const T &symbol, size_t size,
                                                   size_t offset = 0,
                                                   cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
{
    return ::cudaMemcpyFromSymbol(target, WW_SYMBOL(symbol), size, offset, kind);
}

template <class T>
static WW_WRAPPER cudaError_t
cudaMemcpyFromSymbolAsync(void *target, const T &symbol, size_t size, size_t offset = 0,
                          cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0)
{
    return ::cudaMemcpyFromSymbolAsync(target, WW_SYMBOL(symbol), size, offset, kind, stream);
}

#undef WW_SYMBOL

template <class T>
static WW_WRAPPER cudaError_t cudaLaunchKernel(T *function, dim3 grid, dim3 block, void **arguments,
                                               size_t shared_bytes = 0, cudaStream_t stream = 0)
{
    return ::cudaLaunchKernel((const void *)function, grid, block, arguments, shared_bytes, stream);
}

template <class T>
static WW_WRAPPER cudaError_t cudaLaunchCooperativeKernel(T *function, dim3 grid, dim3 block,
                                                          void **arguments, size_t shared_bytes = 0,
                                                          cudaStream_t stream = 0)
{
    return ::cudaLaunchCooperativeKernel((const void *)function, grid, block, arguments,
                                         shared_bytes, stream);
}

template <class... Parameter> struct ww_converted_launch {
    static WW_WRAPPER cudaError_t launch(const cudaLaunchConfig_t *configuration,
                                         const void *function, Parameter... values)
    {
        void *arguments[] = {(void *)__builtin_addressof(values)..., nullptr};
        return ::cudaLaunchKernelExC(configuration, function, arguments);
    }
};

template <class... Parameter, class... Argument>
static WW_WRAPPER cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *configuration,
                                                 void (*function)(Parameter...),
                                                 Argument &&...values)
{
    return ww_converted_launch<Parameter...>::launch(configuration, (const void *)function,
                                                     static_cast<Argument &&>(values)...);
}

template <class T>
static WW_WRAPPER cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *function)
{
    return ::cudaFuncGetAttributes(attributes, (const void *)function);
}

template <class T>
static WW_WRAPPER cudaError_t cudaFuncSetAttribute(T *function, cudaFuncAttribute attribute,
                                                   int value)
{
    return ::cudaFuncSetAttribute((const void *)function, attribute, value);
}

template <class T>
static WW_WRAPPER cudaError_t cudaFuncSetCacheConfig(T *function, cudaFuncCache preference)
{
    return ::cudaFuncSetCacheConfig((const void *)function, preference);
}

template <class T>
static WW_WRAPPER cudaError_t cudaFuncSetSharedMemConfig(T *function, cudaSharedMemConfig banks)
{
    return ::cudaFuncSetSharedMemConfig((const void *)function, banks);
}

template <class T>
static WW_WRAPPER cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T function,
                                                                            int block_threads,
                                                                            size_t shared_bytes)
{
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)function,
                                                           block_threads, shared_bytes);
}

template <class T>
static WW_WRAPPER cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, T function, int block_threads, size_t shared_bytes, unsigned flags)
{
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks, (const void *)function, block_threads, shared_bytes, flags);
}

/* The largest block among those that keep most threads on a multiprocessor. */
template <class SharedBytes, class T>
static inline cudaError_t
cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *least_grid, int *block_threads, T function,
                                               SharedBytes shared_bytes, int block_limit = 0)
{
    cudaFuncAttributes attributes;
    int multiprocessors = 0;
    cudaError_t error = ::cudaFuncGetAttributes(&attributes, (const void *)function);
    if (error == cudaSuccess)
        error = ::cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    if (error != cudaSuccess)
        return error;
    if (!least_grid || !block_threads)
        return cudaErrorInvalidValue;
    if (block_limit <= 0 || block_limit > attributes.maxThreadsPerBlock)
        block_limit = attributes.maxThreadsPerBlock;
    int most_threads = 0;
    *least_grid = *block_threads = 0;
    for (int threads = block_limit; threads > 0; threads = (threads - 1) / 32 * 32) {
        int blocks = 0;
        error = ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void *)function,
                                                                threads, shared_bytes(threads));
        if (error != cudaSuccess)
            return error;
        if (blocks * threads > most_threads) {
            most_threads = blocks * threads;
            *least_grid = blocks * multiprocessors;
            *block_threads = threads;
        }
    }
    return cudaSuccess;
}

struct ww_fixed_bytes {
    size_t bytes;
    size_t operator()(int) const
    {
        return bytes;
    }
};

template <class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *least_grid, int *block_threads,
                                                             T function, size_t shared_bytes = 0,
                                                             int block_limit = 0)
{
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        least_grid, block_threads, function, ww_fixed_bytes{shared_bytes}, block_limit);
}

static WW_WRAPPER cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                                   cudaGraphNode_t *failed_node, char *log,
                                                   size_t log_size)
{
    if (failed_node)
        *failed_node = nullptr;
    if (log && log_size > 0)
        *log = '\0';
    return ::cudaGraphInstantiate(executable, graph, 0);
}

static WW_WRAPPER cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                                  cudaGraphNode_t *failed_node,
                                                  cudaGraphExecUpdateResult *result)
{
    cudaGraphExecUpdateResultInfo outcome = {cudaGraphExecUpdateError, nullptr, nullptr};
    cudaError_t error = ::cudaGraphExecUpdate(executable, graph, &outcome);
    if (failed_node)
        *failed_node = outcome.errorNode;
    if (result)
        *result = outcome.result;
    return error;
}
}
#endif

#endif
