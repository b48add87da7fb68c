/* The copies to and from arrays that count in bytes. */
#include "program/cudart/arrays.h"
#include "program/cudart/call.h"
#include "program/cudart/copies.h"

/* A place in an array's first slice. */
typedef struct array_place {
    cudaArray_const_t handle;
    size_t x_bytes;
    size_t y;
} array_place;

typedef struct copy_route {
    bool is_to_array;
    enum cudaMemcpyKind kind;
    cudaStream_t stream;
    bool is_async;
} copy_route;

/* With `may_run_on`, one row may go on into the next. */
static cudaError_t find_rows(array_place place, size_t width_bytes, size_t rows, bool may_run_on,
                             memory_range *range)
{
    const texel_array *array;
    CUDA_TRY(array_find(place.handle, &array));
    size_t row_bytes = array->extent.width * array->texel_bytes;
    size_t height = larger(array->extent.height, 1);
    bool starts_inside = place.x_bytes <= row_bytes && place.y < height;
    size_t room_bytes = (may_run_on ? height - place.y : 1) * row_bytes - place.x_bytes;
    if (!starts_inside || rows > height - place.y || width_bytes > room_bytes)
        return REFUSE(cudaErrorInvalidValue,
                      "%zu rows of %zu bytes, from byte %zu of row %zu, do not lie in an array of "
                      "%zu rows of %zu bytes",
                      rows, width_bytes, place.x_bytes, place.y, height, row_bytes);
    char *first = array->memory->address + place.y * row_bytes + place.x_bytes;
    *range = range_of_rows(first, may_run_on ? width_bytes : row_bytes, width_bytes, rows);
    return cudaSuccess;
}

static cudaError_t copy_along(copy_route route, memory_range array, memory_range other)
{
    return copy_ranges(route.is_to_array ? array : other, route.is_to_array ? other : array,
                       route.kind, route.stream, route.is_async);
}

static cudaError_t copy_run(copy_route route, array_place place, const void *other,
                            size_t size_bytes)
{
    memory_range array;
    CUDA_TRY(find_rows(place, size_bytes, 1, true, &array));
    return copy_along(route, array, range_of_bytes(other, size_bytes));
}

static cudaError_t copy_rows(copy_route route, array_place place, memory_range other)
{
    if (other.width_bytes > other.row_pitch_bytes)
        return REFUSE(cudaErrorInvalidPitchValue, "rows of %zu bytes do not fit a pitch of %zu",
                      other.width_bytes, other.row_pitch_bytes);
    memory_range array;
    CUDA_TRY(find_rows(place, other.width_bytes, other.rows, false, &array));
    return copy_along(route, array, other);
}

static cudaError_t copy_between(array_place target, array_place source, size_t width_bytes,
                                size_t rows, enum cudaMemcpyKind kind)
{
    memory_range read;
    CUDA_TRY(find_rows(source, width_bytes, rows, false, &read));
    return copy_rows((copy_route){true, kind, NULL, false}, target, read);
}

cudaError_t cudaMemcpyToArray(cudaArray_t target, size_t x, size_t y, const void *source,
                              size_t size, enum cudaMemcpyKind kind)
{
    RUNTIME_CALL(
        copy_run((copy_route){true, kind, NULL, false}, (array_place){target, x, y}, source, size));
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t target, size_t x, size_t y, const void *source,
                                   size_t size, enum cudaMemcpyKind kind, cudaStream_t handle)
{
    RUNTIME_CALL(copy_run((copy_route){true, kind, handle, true}, (array_place){target, x, y},
                          source, size));
}

cudaError_t cudaMemcpyFromArray(void *target, cudaArray_const_t source, size_t x, size_t y,
                                size_t size, enum cudaMemcpyKind kind)
{
    RUNTIME_CALL(copy_run((copy_route){false, kind, NULL, false}, (array_place){source, x, y},
                          target, size));
}

cudaError_t cudaMemcpyFromArrayAsync(void *target, cudaArray_const_t source, size_t x, size_t y,
                                     size_t size, enum cudaMemcpyKind kind, cudaStream_t handle)
{
    RUNTIME_CALL(copy_run((copy_route){false, kind, handle, true}, (array_place){source, x, y},
                          target, size));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t target, size_t x, size_t y, const void *source,
                                size_t pitch, size_t width, size_t height, enum cudaMemcpyKind kind)
{
    RUNTIME_CALL(copy_rows((copy_route){true, kind, NULL, false}, (array_place){target, x, y},
                           range_of_rows(source, pitch, width, height)));
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t target, size_t x, size_t y, const void *source,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t handle)
{
    RUNTIME_CALL(copy_rows((copy_route){true, kind, handle, true}, (array_place){target, x, y},
                           range_of_rows(source, pitch, width, height)));
}

cudaError_t cudaMemcpy2DFromArray(void *target, size_t pitch, cudaArray_const_t source, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind)
{
    RUNTIME_CALL(copy_rows((copy_route){false, kind, NULL, false}, (array_place){source, x, y},
                           range_of_rows(target, pitch, width, height)));
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *target, size_t pitch, cudaArray_const_t source,
                                       size_t x, size_t y, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t handle)
{
    RUNTIME_CALL(copy_rows((copy_route){false, kind, handle, true}, (array_place){source, x, y},
                           range_of_rows(target, pitch, width, height)));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t target, size_t target_x, size_t target_y,
                                     cudaArray_const_t source, size_t source_x, size_t source_y,
                                     size_t width, size_t height, enum cudaMemcpyKind kind)
{
    RUNTIME_CALL(copy_between((array_place){target, target_x, target_y},
                              (array_place){source, source_x, source_y}, width, height, kind));
}
