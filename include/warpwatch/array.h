/* Typed arrays in device memory, and pinned host memory. */
#ifndef WARPWATCH_ARRAY_H
#define WARPWATCH_ARRAY_H

#include <stddef.h>
#include <warpwatch/stream.h>

typedef struct ww_array ww_array;

typedef enum ww_type {
    WW_TYPE_BYTES = 0, /* untyped, for structs: counted in bytes, and accepted for any pointer */
    WW_TYPE_BOOL = 1,
    WW_TYPE_INT8 = 2,
    WW_TYPE_UINT8 = 3,
    WW_TYPE_INT16 = 4,
    WW_TYPE_UINT16 = 5,
    WW_TYPE_INT32 = 6,
    WW_TYPE_UINT32 = 7,
    WW_TYPE_INT64 = 8,
    WW_TYPE_UINT64 = 9,
    WW_TYPE_FLOAT16 = 10,
    WW_TYPE_BFLOAT16 = 11,
    WW_TYPE_FLOAT32 = 12,
    WW_TYPE_FLOAT64 = 13
} ww_type;

/* Takes uninitialised memory from the device's pool. The caller frees *array. */
WW_API ww_status ww_array_create(ww_device *device, ww_type type, size_t count, ww_array **array);

/* The same, with a copy of `count` elements of host memory. */
WW_API ww_status ww_array_from_host(ww_device *device, ww_type type, const void *data, size_t count,
                                    ww_array **array);

/* Describes device memory that someone else owns and keeps alive. The caller frees *array. */
WW_API ww_status ww_array_wrap(ww_device *device, ww_type type, size_t count, void *pointer,
                               ww_array **array);

/* What a launch, a map or a reduction does with an array in host memory. A kernel may write through
 * any pointer that is not const. */
typedef enum ww_transfer {
    WW_TRANSFER_AUTO = 0, /* copied in, and back if the code may write it */
    WW_TRANSFER_IN = 1,   /* copied in; the host's memory is never changed */
    WW_TRANSFER_OUT = 2,  /* copied back; it starts from poison, such as NaN */
    WW_TRANSFER_BOTH = 3,
    WW_TRANSFER_CONST = 4 /* copied in; code that may write it is refused */
} ww_transfer;

/* Describes host memory that the caller keeps alive. Work that is given such an array moves it as
 * `transfer` says, and waits. Memory from ww_pinned_allocate() is used in place. Arrays that
 * overlap on the host overlap on the device too. The caller frees *array. */
WW_API ww_status ww_array_wrap_host(ww_device *device, ww_type type, size_t count, void *data,
                                    ww_transfer transfer, ww_array **array);

/* From now on, work that may write or resize the array, or a later slice of it, is refused. */
WW_API void ww_array_protect(ww_array *array);

/* Elements `first` to below `first + count`, in the same memory, which lives until the array and
 * all its slices are freed. The caller frees *slice. */
WW_API ww_status ww_array_slice(const ww_array *array, size_t first, size_t count,
                                ww_array **slice);

/* Keeps the first elements, and makes new ones zero. Past its capacity an array moves, to room for
 * at least twice as many; that is refused while it has slices. Slices and wrapped arrays cannot be
 * resized. No other thread may use the array meanwhile. */
WW_API ww_status ww_array_resize(ww_array *array, size_t count);
WW_API ww_status ww_array_reserve(ww_array *array, size_t capacity);
WW_API size_t ww_array_capacity(const ww_array *array);

/* Returns the memory to the pool. Work already queued through this library may still use it. */
WW_API void ww_array_free(ww_array *array);

WW_API ww_type ww_array_type(const ww_array *array);
WW_API size_t ww_array_count(const ww_array *array);

/* The device address, or the host's for ww_array_wrap_host(). */
WW_API void *ww_array_pointer(const ww_array *array);

/* Copy the first `count` elements, in order with the default stream's work. `data` is free for use
 * on return. */
WW_API ww_status ww_array_write(ww_array *array, const void *data, size_t count);
WW_API ww_status ww_array_read(const ww_array *array, void *data, size_t count);

/* Queue the same copies. `data` must live until the stream has been synchronised, and should be
 * pinned for the copy to overlap other work. */
WW_API ww_status ww_array_write_async(ww_array *array, const void *data, size_t count,
                                      ww_stream *stream);
WW_API ww_status ww_array_read_async(const ww_array *array, void *data, size_t count,
                                     ww_stream *stream);

/* Page-locked host memory, which copies at the link's full speed and which kernels can also use in
 * place through ww_argument_pointer(). Free it with the same device. */
WW_API ww_status ww_pinned_allocate(ww_device *device, size_t size_bytes, void **memory);
WW_API void ww_pinned_free(ww_device *device, void *memory);

#endif
