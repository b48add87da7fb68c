/* A kernel's limits, its attributes, and how many of its blocks an H100 would hold. */
#include "program/cudart/functions.h"

#include "program/cudart/call.h"
#include "program/cudart/card.h"
#include "program/cudart/registry.h"

enum { SHARED_UNIT_BYTES = 128 };

int function_max_threads(const program_kernel *kernel)
{
    unsigned bound = kernel->loaded.max_block_threads;
    return bound > 0 && bound < (unsigned)card.maxThreadsPerBlock ? (int)bound
                                                                  : card.maxThreadsPerBlock;
}

int function_max_dynamic_shared_bytes(const program_kernel *kernel)
{
    if (kernel->max_dynamic_shared_bytes >= 0)
        return kernel->max_dynamic_shared_bytes;
    return (int)(card.sharedMemPerBlock -
                 smaller(kernel->loaded.static_shared_bytes, card.sharedMemPerBlock));
}

int function_resident_blocks(const program_kernel *kernel, int block_threads, size_t shared_bytes)
{
    if (block_threads > function_max_threads(kernel) ||
        shared_bytes > (size_t)function_max_dynamic_shared_bytes(kernel))
        return 0;
    size_t by_threads = (size_t)card.maxThreadsPerMultiProcessor /
                        round_up((size_t)block_threads, (size_t)card.warpSize);
    size_t block_bytes =
        shared_bytes + kernel->loaded.static_shared_bytes + card.reservedSharedMemPerBlock;
    size_t by_shared = card.sharedMemPerMultiprocessor / round_up(block_bytes, SHARED_UNIT_BYTES);
    return (int)smaller((size_t)card.maxBlocksPerMultiProcessor, smaller(by_threads, by_shared));
}

static cudaError_t get_attributes(struct cudaFuncAttributes *attributes, const void *function)
{
    CUDA_REQUIRE(attributes);
    program_kernel *kernel;
    CUDA_TRY(registry_kernel(function, &kernel));
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = kernel->loaded.static_shared_bytes,
        .maxThreadsPerBlock = function_max_threads(kernel),
        /* The most that leave occupancy to the threads, as function_resident_blocks() does. */
        .numRegs = card.regsPerMultiprocessor / card.maxThreadsPerMultiProcessor,
        .ptxVersion = card.major * 10 + card.minor,
        .binaryVersion = card.major * 10 + card.minor,
        .maxDynamicSharedSizeBytes = function_max_dynamic_shared_bytes(kernel),
        .preferredShmemCarveout = kernel->carveout};
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function)
{
    RUNTIME_CALL(get_attributes(attributes, function));
}

static cudaError_t set_attribute(const void *function, enum cudaFuncAttribute attribute, int value)
{
    program_kernel *kernel;
    CUDA_TRY(registry_kernel(function, &kernel));
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        int most_bytes = (int)card.sharedMemPerBlockOptin - (int)kernel->loaded.static_shared_bytes;
        if (value < 0 || value > most_bytes)
            return REFUSE(cudaErrorInvalidValue,
                          "it asks for %d bytes of dynamic shared memory, and %s() can have %d",
                          value, kernel->host->name, most_bytes);
        kernel->max_dynamic_shared_bytes = value;
        return cudaSuccess;
    }
    if (attribute != cudaFuncAttributePreferredSharedMemoryCarveout)
        return REFUSE(cudaErrorInvalidValue, "%d is no attribute of a kernel", (int)attribute);
    if (value < cudaSharedmemCarveoutDefault || value > cudaSharedmemCarveoutMaxShared)
        return REFUSE(cudaErrorInvalidValue, "the carve-out %d is no percentage", value);
    kernel->carveout = value;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute, int value)
{
    RUNTIME_CALL(set_attribute(function, attribute, value));
}

static cudaError_t check_preference(const void *function, unsigned preference, unsigned last)
{
    program_kernel *kernel;
    CUDA_TRY(registry_kernel(function, &kernel));
    return preference <= last ? cudaSuccess
                              : REFUSE(cudaErrorInvalidValue, "%u is no preference", preference);
}

cudaError_t cudaFuncSetCacheConfig(const void *function, enum cudaFuncCache preference)
{
    RUNTIME_CALL(check_preference(function, preference, cudaFuncCachePreferEqual));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *function, enum cudaSharedMemConfig banks)
{
    RUNTIME_CALL(check_preference(function, banks, cudaSharedMemBankSizeEightByte));
}

static cudaError_t get_occupancy(int *blocks, const void *function, int block_threads,
                                 size_t shared_bytes, unsigned flags)
{
    CUDA_REQUIRE(blocks);
    program_kernel *kernel;
    CUDA_TRY(registry_kernel(function, &kernel));
    if (block_threads <= 0)
        return REFUSE(cudaErrorInvalidValue, "the block has %d threads", block_threads);
    if (flags > cudaOccupancyDisableCachingOverride)
        return REFUSE(cudaErrorInvalidValue, "the flags are unknown");
    *blocks = function_resident_blocks(kernel, block_threads, shared_bytes);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                          int block_threads, size_t shared_bytes)
{
    RUNTIME_CALL(
        get_occupancy(blocks, function, block_threads, shared_bytes, cudaOccupancyDefault));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *function, int block_threads, size_t shared_bytes, unsigned flags)
{
    RUNTIME_CALL(get_occupancy(blocks, function, block_threads, shared_bytes, flags));
}
