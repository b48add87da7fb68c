/* CUDA's arrays, which hold the texels of textures and surfaces. */
#include "program/cudart/arrays.h"

#include "program/cudart/allocations.h"
#include "program/cudart/call.h"
#include "program/cudart/handles.h"
#include "program/cudart/queue.h"
#include "program/cudart/stream_capture.h"

#include <stdlib.h>

enum { CUBE_FACES = 6 };

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t format_texel_bytes(const struct cudaChannelFormatDesc *format, size_t *texel_bytes)
{
    int bits = format->x;
    bool has_size =
        bits == 32 || bits == 16 || (bits == 8 && format->f != cudaChannelFormatKindFloat);
    bool has_two_at_most = (format->y == 0 || format->y == bits) && !format->z && !format->w;
    bool has_four = format->y == bits && format->z == bits && format->w == bits;
    if (!has_size || !(has_two_at_most || has_four) ||
        (unsigned)format->f > cudaChannelFormatKindFloat)
        return REFUSE(cudaErrorInvalidChannelDescriptor,
                      "a texel has 1, 2 or 4 equal channels of 8, 16 or 32 bits, but this one's "
                      "have %d, %d, %d and %d",
                      format->x, format->y, format->z, format->w);
    *texel_bytes = (size_t)(format->x + format->y + format->z + format->w) / CHAR_BIT;
    return cudaSuccess;
}

/* The limits are an H100's. */
static bool is_possible(struct cudaExtent extent, unsigned flags)
{
    enum { LINE = 131072, PLANE = 65536, VOLUME = 16384, LAYER = 32768, LAYERS = 2048 };
    bool is_layered = flags & cudaArrayLayered;
    if (flags & cudaArrayCubemap) {
        if (extent.width != extent.height || extent.depth % CUBE_FACES != 0 ||
            (!is_layered && extent.depth != CUBE_FACES))
            return false;
        is_layered = true;
    }
    if (is_layered)
        return larger(extent.width, extent.height) <= LAYER && extent.depth - 1 < LAYERS;
    if (extent.depth > 0)
        return extent.height > 0 &&
               larger(extent.width, larger(extent.height, extent.depth)) <= VOLUME;
    return extent.width <= LINE && extent.height <= PLANE;
}

static cudaError_t create(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                          struct cudaExtent extent, unsigned flags)
{
    const unsigned known_flags =
        cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap | cudaArrayTextureGather;
    CUDA_REQUIRE(array);
    CUDA_REQUIRE(format);
    texel_array wanted = {.format = *format, .extent = extent, .flags = flags};
    CUDA_TRY(format_texel_bytes(format, &wanted.texel_bytes));
    if (extent.width == 0 || (flags & ~known_flags) || !is_possible(extent, flags))
        return REFUSE(cudaErrorInvalidValue, "no array has %zu by %zu by %zu texels and flags %#x",
                      extent.width, extent.height, extent.depth, flags);
    size_t rows = larger(extent.height, 1) * larger(extent.depth, 1);
    CUDA_TRY(
        allocation_create(MEMORY_DEVICE, rows * extent.width * wanted.texel_bytes, &wanted.memory));
    texel_array *made = malloc(sizeof *made);
    *array = made ? handle_create(HANDLE_ARRAY, made) : NULL;
    if (!*array) {
        free(made);
        allocation_release(wanted.memory);
        return REFUSE_MEMORY();
    }
    *made = wanted;
    return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height, unsigned flags)
{
    RUNTIME_CALL(create(array, format, (struct cudaExtent){width, height, 0}, flags));
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags)
{
    RUNTIME_CALL(create(array, format, extent, flags));
}

cudaError_t array_find(cudaArray_const_t handle, const texel_array **found)
{
    *found = handle_object(HANDLE_ARRAY, handle);
    if (!*found)
        return REFUSE(cudaErrorInvalidResourceHandle, "the array was freed, or never made");
    return cudaSuccess;
}

static cudaError_t destroy(cudaArray_t handle)
{
    if (!handle)
        return cudaSuccess;
    const texel_array *array;
    CUDA_TRY(array_find(handle, &array));
    allocation *memory = array->memory;
    CUDA_TRY(stream_capture_check_unsafe_call());
    handle_close(handle);
    free((void *)array);
    CUDA_TRY(queue_wait_device());
    allocation_release(memory);
    return cudaSuccess;
}

cudaError_t cudaFreeArray(cudaArray_t array)
{
    RUNTIME_CALL(destroy(array));
}

static cudaError_t describe(cudaArray_const_t handle, struct cudaChannelFormatDesc *format,
                            struct cudaExtent *extent, unsigned *flags)
{
    const texel_array *array;
    CUDA_TRY(array_find(handle, &array));
    if (format)
        *format = array->format;
    if (extent)
        *extent = array->extent;
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array)
{
    RUNTIME_CALL(describe(array, format, NULL, NULL));
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array)
{
    RUNTIME_CALL(describe(array, format, extent, flags));
}

static bool fits(size_t start, size_t length, size_t side)
{
    return start <= side && length <= side - start;
}

/* One end of a copy. *texel_bytes is 0 until an end has been an array. */
static cudaError_t replace_array(cudaArray_t *handle, struct cudaExtent extent,
                                 struct cudaPos *corner, struct cudaPitchedPtr *memory,
                                 size_t *texel_bytes)
{
    if (!*handle)
        return cudaSuccess;
    if (memory->ptr)
        return REFUSE(cudaErrorInvalidValue, "one end of the copy is both an array and a pointer");
    const texel_array *array;
    CUDA_TRY(array_find(*handle, &array));
    if (*texel_bytes != 0 && *texel_bytes != array->texel_bytes)
        return REFUSE(cudaErrorInvalidValue, "the two arrays have texels of different sizes");
    size_t width = array->extent.width;
    size_t height = larger(array->extent.height, 1);
    size_t depth = larger(array->extent.depth, 1);
    if (!fits(corner->x, extent.width, width) || !fits(corner->y, extent.height, height) ||
        !fits(corner->z, extent.depth, depth))
        return REFUSE(cudaErrorInvalidValue,
                      "%zu by %zu by %zu texels at (%zu, %zu, %zu) do not lie in an array of %zu "
                      "by %zu by %zu",
                      extent.width, extent.height, extent.depth, corner->x, corner->y, corner->z,
                      width, height, depth);
    *texel_bytes = array->texel_bytes;
    *memory = (struct cudaPitchedPtr){array->memory->address, width * *texel_bytes, width, height};
    corner->x *= *texel_bytes;
    *handle = NULL;
    return cudaSuccess;
}

cudaError_t arrays_as_pointers(const struct cudaMemcpy3DParms *wanted,
                               struct cudaMemcpy3DParms *plain)
{
    *plain = *wanted;
    size_t texel_bytes = 0;
    CUDA_TRY(replace_array(&plain->srcArray, plain->extent, &plain->srcPos, &plain->srcPtr,
                           &texel_bytes));
    CUDA_TRY(replace_array(&plain->dstArray, plain->extent, &plain->dstPos, &plain->dstPtr,
                           &texel_bytes));
    plain->extent.width *= larger(texel_bytes, 1);
    return cudaSuccess;
}
