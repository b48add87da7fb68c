/* Compiling and loading kernels. */
#ifndef WARPWATCH_KERNEL_H
#define WARPWATCH_KERNEL_H

#include <stddef.h>
#include <warpwatch/array.h>

typedef struct ww_kernel ww_kernel;

/* Set `size` to sizeof(ww_compile_options). Zero means default. Each list ends with NULL. */
typedef struct ww_compile_options {
    size_t size;
    const char *const *defines; /* "NAME" or "NAME=VALUE" */
    const char *const *include_folders;
    const char *const *nvrtc_options; /* not used on the CPU */
    int64_t fast_math;                /* nonzero for nvcc's --use_fast_math */
} ww_compile_options;

/* Compiles the kernel `name`, such as "image::flip" or "sum<int, 64>", or loads it from the cache.
 * `name` may be NULL when the source has one kernel, and `options` may be NULL. Host code in the
 * source is ignored. The caller frees *kernel. On WW_ERROR_COMPILE, ww_last_error() holds the
 * compiler's messages. */
WW_API ww_status ww_kernel_compile(ww_device *device, const char *source, const char *name,
                                   const ww_compile_options *options, ww_kernel **kernel);
WW_API ww_status ww_kernel_compile_file(ww_device *device, const char *path, const char *name,
                                        const ww_compile_options *options, ww_kernel **kernel);

/* Loads a kernel from PTX or a cubin, on a GPU. `name` is the symbol or the C++ name, or NULL when
 * there is one kernel. Launches are checked against parameter types if warpwatch wrote the image,
 * and otherwise against parameter sizes, which needs a driver for CUDA 12.4 or later. */
WW_API ww_status ww_kernel_load(ww_device *device, const void *image, size_t size_bytes,
                                const char *name, ww_kernel **kernel);
WW_API ww_status ww_kernel_load_file(ww_device *device, const char *path, const char *name,
                                     ww_kernel **kernel);

WW_API void ww_kernel_free(ww_kernel *kernel);

/* Doubts about what was compiled, a line each, such as an `#ifdef` that a missing header may have
 * been meant to decide; or "". The kernel owns the text. */
WW_API const char *ww_kernel_warnings(const ww_kernel *kernel);

/* The kernel owns the names. An index past the last parameter gives NULL or WW_TYPE_BYTES. */
WW_API const char *ww_kernel_name(const ww_kernel *kernel);
WW_API size_t ww_kernel_parameter_count(const ww_kernel *kernel);
WW_API const char *ww_kernel_parameter_name(const ww_kernel *kernel, size_t index);

/* Of the value, or of the elements that it points to: WW_TYPE_BYTES for a struct or void. */
WW_API ww_type ww_kernel_parameter_type(const ww_kernel *kernel, size_t index);

/* The bytes of the value, or of one thing that it points to: 16 for a float4 *. It is 0 for a
 * pointer to void, and where the type is not known. */
WW_API size_t ww_kernel_parameter_size(const ww_kernel *kernel, size_t index);

/* The type of the number that covers one of those bytes: WW_TYPE_BYTES for padding, a pointer or
 * a struct whose fields are not known. */
WW_API ww_type ww_kernel_parameter_type_at(const ww_kernel *kernel, size_t index,
                                           size_t offset_bytes);

/* Compiles a kernel for an architecture (90 for sm_90) with no GPU present, and writes it to
 * `output_path`, whose ending, .ptx or .cubin, chooses the format. */
WW_API ww_status ww_kernel_export(const char *source, const char *name,
                                  const ww_compile_options *options, int architecture,
                                  const char *output_path);
WW_API ww_status ww_kernel_export_file(const char *path, const char *name,
                                       const ww_compile_options *options, int architecture,
                                       const char *output_path);

#endif
