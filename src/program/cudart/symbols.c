/* The calls that reach a __device__, __constant__ or __managed__ variable from the host. */
#include "program/cudart/call.h"
#include "program/cudart/copies.h"
#include "program/cudart/registry.h"

static cudaError_t get_address(void **pointer, const void *symbol)
{
    CUDA_REQUIRE(pointer);
    allocation *variable;
    CUDA_TRY(registry_variable(symbol, &variable));
    *pointer = variable->address;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol)
{
    RUNTIME_CALL(get_address(pointer, symbol));
}

static cudaError_t get_size(size_t *size, const void *symbol)
{
    CUDA_REQUIRE(size);
    allocation *variable;
    CUDA_TRY(registry_variable(symbol, &variable));
    *size = variable->size_bytes;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    RUNTIME_CALL(get_size(size, symbol));
}

typedef struct symbol_copy {
    const void *symbol;
    const void *other;
    size_t size_bytes, offset_bytes;
    enum cudaMemcpyKind kind;
} symbol_copy;

/* `usual` is the direction between the variable and the host. */
static cudaError_t copy_symbol(symbol_copy asked, enum cudaMemcpyKind usual, cudaStream_t handle,
                               bool is_async)
{
    allocation *variable;
    CUDA_TRY(registry_variable(asked.symbol, &variable));
    if (asked.offset_bytes > variable->size_bytes ||
        asked.size_bytes > variable->size_bytes - asked.offset_bytes)
        return REFUSE(cudaErrorInvalidValue,
                      "it takes %zu bytes from offset %zu of `%s`, which has only %zu",
                      asked.size_bytes, asked.offset_bytes, variable->name, variable->size_bytes);
    if (asked.kind != usual && asked.kind != cudaMemcpyDeviceToDevice &&
        asked.kind != cudaMemcpyDefault)
        return REFUSE(cudaErrorInvalidMemcpyDirection,
                      "the direction says that `%s` is host memory", variable->name);
    memory_range inside = range_of_bytes(variable->address + asked.offset_bytes, asked.size_bytes);
    memory_range outside = range_of_bytes(asked.other, asked.size_bytes);
    if (usual == cudaMemcpyHostToDevice)
        return copy_ranges(inside, outside, asked.kind, handle, is_async);
    return copy_ranges(outside, inside, asked.kind, handle, is_async);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *source, size_t size, size_t offset,
                               enum cudaMemcpyKind kind)
{
    symbol_copy asked = {symbol, source, size, offset, kind};
    RUNTIME_CALL(copy_symbol(asked, cudaMemcpyHostToDevice, NULL, false));
}

cudaError_t cudaMemcpyFromSymbol(void *target, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    symbol_copy asked = {symbol, target, size, offset, kind};
    RUNTIME_CALL(copy_symbol(asked, cudaMemcpyDeviceToHost, NULL, false));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *source, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t handle)
{
    symbol_copy asked = {symbol, source, size, offset, kind};
    RUNTIME_CALL(copy_symbol(asked, cudaMemcpyHostToDevice, handle, true));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *target, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t handle)
{
    symbol_copy asked = {symbol, target, size, offset, kind};
    RUNTIME_CALL(copy_symbol(asked, cudaMemcpyDeviceToHost, handle, true));
}
