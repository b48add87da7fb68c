/* Texture and surface objects. Each is the address of its description, in device memory. */
#include "program/cudart/allocations.h"
#include "program/cudart/arrays.h"
#include "program/cudart/call.h"
#include "program/cudart/queue.h"

#include <string.h>

/* As on an H100. */
enum {
    START_ALIGNMENT_BYTES = 512,
    PITCH_ALIGNMENT_BYTES = 32,
    MOST_LINEAR_TEXELS = 1 << 28,
    MOST_PITCHED_WIDTH = 131072,
    MOST_PITCHED_HEIGHT = 65000
};

static cpu_texture image_of(void *texels, const struct cudaChannelFormatDesc *format,
                            struct cudaExtent extent, size_t pitch_bytes)
{
    return (cpu_texture){
        .texels = texels,
        .pitch_bytes = pitch_bytes,
        .sides = {(unsigned)extent.width, (unsigned)extent.height, (unsigned)extent.depth},
        .channels = (unsigned)((format->x + format->y + format->z + format->w) / format->x),
        .channel_bytes = (unsigned)format->x / CHAR_BIT,
        .kind = format->f};
}

/* As on a GPU, the texels may go past the allocation's end, for as long as none is read there. */
static cudaError_t check_start(void *texels)
{
    CUDA_REQUIRE(texels);
    memory_range first = range_of_bytes(texels, 1);
    CUDA_TRY(range_resolve_device(&first, "the texture's memory"));
    if ((uintptr_t)texels % START_ALIGNMENT_BYTES != 0)
        return REFUSE(cudaErrorInvalidValue, "a texture's memory must start at a multiple of %d",
                      START_ALIGNMENT_BYTES);
    return cudaSuccess;
}

static cudaError_t describe_linear(const struct cudaResourceDesc *resource, cpu_texture *image)
{
    const __typeof__(resource->res.linear) *given = &resource->res.linear;
    size_t texel_bytes;
    CUDA_TRY(format_texel_bytes(&given->desc, &texel_bytes));
    CUDA_TRY(check_start(given->devPtr));
    size_t count = given->sizeInBytes / texel_bytes;
    if (count > MOST_LINEAR_TEXELS)
        return REFUSE(cudaErrorInvalidValue, "%zu texels are over the limit of %d", count,
                      MOST_LINEAR_TEXELS);
    *image = image_of(given->devPtr, &given->desc, (struct cudaExtent){count, 0, 0}, 0);
    return cudaSuccess;
}

static cudaError_t describe_pitched(const struct cudaResourceDesc *resource, cpu_texture *image)
{
    const __typeof__(resource->res.pitch2D) *given = &resource->res.pitch2D;
    size_t texel_bytes;
    CUDA_TRY(format_texel_bytes(&given->desc, &texel_bytes));
    CUDA_TRY(check_start(given->devPtr));
    if (given->width - 1 >= MOST_PITCHED_WIDTH || given->height - 1 >= MOST_PITCHED_HEIGHT)
        return REFUSE(cudaErrorInvalidValue, "no pitched texture has %zu by %zu texels",
                      given->width, given->height);
    if (given->pitchInBytes % PITCH_ALIGNMENT_BYTES != 0 ||
        given->pitchInBytes < given->width * texel_bytes)
        return REFUSE(cudaErrorInvalidValue,
                      "the pitch of %zu bytes must be a multiple of %d that holds a row of %zu",
                      given->pitchInBytes, PITCH_ALIGNMENT_BYTES, given->width * texel_bytes);
    *image = image_of(given->devPtr, &given->desc,
                      (struct cudaExtent){given->width, given->height, 0}, given->pitchInBytes);
    return cudaSuccess;
}

static cudaError_t describe_resource(const struct cudaResourceDesc *resource, cpu_texture *image)
{
    if (resource->resType == cudaResourceTypeLinear)
        return describe_linear(resource, image);
    if (resource->resType == cudaResourceTypePitch2D)
        return describe_pitched(resource, image);
    if (resource->resType != cudaResourceTypeArray)
        return REFUSE(cudaErrorInvalidValue, "%d is no type of resource", (int)resource->resType);
    const texel_array *array;
    CUDA_TRY(array_find(resource->res.array.array, &array));
    *image = image_of(array->memory->address, &array->format, array->extent,
                      array->extent.width * array->texel_bytes);
    return cudaSuccess;
}

/* Wrapping and mirroring need normalised coordinates, and otherwise clamp. */
static cudaError_t set_addressing(const struct cudaTextureDesc *reading, cpu_texture *image)
{
    image->has_normalised_coordinates = reading->normalizedCoords != 0;
    for (size_t axis = 0; axis < COUNT_OF(image->address_modes); axis++) {
        unsigned mode = reading->addressMode[axis];
        if (mode > cudaAddressModeBorder && image->sides[axis] > 0)
            return REFUSE(cudaErrorInvalidValue, "%u is no address mode", mode);
        bool is_kept = mode == cudaAddressModeBorder ||
                       (reading->normalizedCoords && mode < cudaAddressModeBorder);
        image->address_modes[axis] = is_kept ? mode : CPU_TEXTURE_CLAMP;
    }
    memcpy(image->border, reading->borderColor, sizeof image->border);
    return cudaSuccess;
}

static cudaError_t set_reading(const struct cudaTextureDesc *reading, bool is_linear_memory,
                               cpu_texture *image)
{
    if (reading->sRGB || reading->seamlessCubemap)
        return REFUSE(cudaErrorNotSupported, "warpwatch has no sRGB or seamless textures");
    if ((unsigned)reading->readMode > cudaReadModeNormalizedFloat)
        return REFUSE(cudaErrorInvalidValue, "%d is no read mode", (int)reading->readMode);
    bool is_integer = image->kind != CPU_TEXEL_FLOAT;
    image->has_normalised_reads = reading->readMode == cudaReadModeNormalizedFloat;
    if (image->has_normalised_reads && is_integer && image->channel_bytes == sizeof(int32_t))
        return REFUSE(cudaErrorInvalidNormSetting, "32-bit integers cannot be read as floats");
    if (is_linear_memory)
        return cudaSuccess;
    if ((unsigned)reading->filterMode > cudaFilterModeLinear)
        return REFUSE(cudaErrorInvalidValue, "%d is no filter mode", (int)reading->filterMode);
    image->is_linear = reading->filterMode == cudaFilterModeLinear;
    if (image->is_linear && is_integer && !image->has_normalised_reads)
        return REFUSE(cudaErrorInvalidFilterSetting,
                      "a texture that returns integers cannot be filtered");
    return set_addressing(reading, image);
}

static cudaError_t publish(const cpu_texture *image, unsigned long long *object)
{
    allocation *made;
    CUDA_TRY(allocation_create_like(
        (allocation){.kind = MEMORY_DEVICE, .size_bytes = sizeof *image, .is_texture = true},
        &made));
    memcpy(made->bytes, image, sizeof *image);
    *object = (uintptr_t)made->address;
    return cudaSuccess;
}

static cudaError_t create_texture(cudaTextureObject_t *texture,
                                  const struct cudaResourceDesc *resource,
                                  const struct cudaTextureDesc *reading,
                                  const struct cudaResourceViewDesc *view)
{
    CUDA_REQUIRE(texture);
    CUDA_REQUIRE(resource);
    CUDA_REQUIRE(reading);
    if (view)
        return REFUSE(cudaErrorNotSupported, "warpwatch has no views of resources");
    cpu_texture image;
    CUDA_TRY(describe_resource(resource, &image));
    CUDA_TRY(set_reading(reading, resource->resType == cudaResourceTypeLinear, &image));
    return publish(&image, texture);
}

static cudaError_t create_surface(cudaSurfaceObject_t *surface,
                                  const struct cudaResourceDesc *resource)
{
    CUDA_REQUIRE(surface);
    CUDA_REQUIRE(resource);
    if (resource->resType != cudaResourceTypeArray)
        return REFUSE(cudaErrorInvalidValue, "a surface needs an array");
    cpu_texture image;
    CUDA_TRY(describe_resource(resource, &image));
    return publish(&image, surface);
}

/* Programs destroy a texture straight after the launch that uses it, and a GPU lets them. */
static cudaError_t destroy(unsigned long long object)
{
    if (object == 0)
        return cudaSuccess;
    allocation *found = allocation_at((void *)object); /* NOLINT(performance-no-int-to-ptr) */
    if (!found || !found->is_texture || found->is_released)
        return REFUSE(cudaErrorInvalidValue, "the object was destroyed already, or never made");
    queue_run_all();
    allocation_release(found);
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *reading,
                                    const struct cudaResourceViewDesc *view)
{
    RUNTIME_CALL(create_texture(texture, resource, reading, view));
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                    const struct cudaResourceDesc *resource)
{
    RUNTIME_CALL(create_surface(surface, resource));
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture)
{
    RUNTIME_CALL(destroy(texture));
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface)
{
    RUNTIME_CALL(destroy(surface));
}
