/* The runtime's objects, as the layers above it see them. */
#ifndef RUNTIME_RUNTIME_H
#define RUNTIME_RUNTIME_H

#include "backend/backend.h"
#include "runtime/pool.h"
#include "runtime/staging.h"

#include <stdatomic.h>
#include <warpwatch/warpwatch.h>

struct ww_device {
    const backend *backend;
    void *state;
    device_info info;
    text fallback_reason;
    memory_pool pool;
    staging staging;
    /* What the vector layer keeps for the device, and frees when the device closes. */
    _Atomic(struct vector_state *) vectors;
    void (*free_vectors)(ww_device *device);
    atomic_int reference_count;
    atomic_int stream_count;
    ww_device *next_open; /* for forks.c */
};

struct ww_stream {
    ww_device *device;
    void *handle;
};

struct ww_array {
    ww_device *device;
    ww_type type;
    size_t count;
    void *pointer;
    size_t pooled_bytes;        /* 0 if the memory is not ours */
    ww_array *whole;            /* of a slice */
    atomic_int reference_count; /* the user's, and one for each slice */
    bool is_on_host;
    ww_transfer transfer;
};

static inline size_t array_bytes(const ww_array *array)
{
    return array->count * element_info(array->type)->size_bytes;
}

bool arrays_overlap(const ww_array *first, const ww_array *second);

static inline bool array_is_input_only(const ww_array *array)
{
    return array->transfer == WW_TRANSFER_IN || array->transfer == WW_TRANSFER_CONST;
}

/* Refuses such an array. `verb` is what was to be done to it, such as "fill". */
ww_status array_check_change(const ww_array *array, const char *verb);

struct ww_kernel {
    ww_device *device;
    void *function;
    kernel_resources resources;
    kernel_signature signature;
    text warnings;
    struct grid_memory *grid_memory; /* NULL unless the public functions made it */
    /* Whether tiny host arrays should be used across the link: see launch.c. */
    atomic_bool is_brief;
    atomic_int slow_launches;
    atomic_llong launches_before_retry;
};

const backend *backend_for(const device_info *info);

/* Chooses as ww_device_open() does, without opening. When "auto" finds no GPU, `why_not_gpu`
 * gets the reason; it may be NULL. */
ww_status device_find(const char *name, device_info *info, text *why_not_gpu);
ww_status device_open(const device_info *info, ww_device **device);
ww_device *device_retain(ww_device *device);

/* From adding until removal, a forked child finds the device unlocked. */
void forks_add_device(ww_device *device);
void forks_remove_device(ww_device *device);

/* Two handles of one device share its context, and so its memory and streams. */
static inline bool device_is_same(const ww_device *first, const ww_device *second)
{
    return first->backend == second->backend && first->info.index == second->info.index;
}

/* Copies in any direction on the default stream, and waits for the copy. */
ww_status device_copy(ww_device *device, void *target, const void *source, size_t size_bytes);

/* Refuses a stream of another device. */
ww_status stream_check(const ww_stream *stream, const ww_device *device);

/* Waits for the stream, or with NULL for the default one. */
ww_status stream_wait(ww_device *device, const ww_stream *stream);

/* Compiles for a device, which need not be open. The caller frees *image. */
ww_status image_compile(const device_info *info, const compile_request *request,
                        kernel_image **image);
void image_free(kernel_image *image);

/* The caller frees *kernel. */
ww_status kernel_load(ww_device *device, byte_span binary, const kernel_signature *signature,
                      ww_kernel **kernel);

/* The same, into memory that is zeroed and for a kernel that does not keep its device alive. */
ww_status kernel_load_in_place(ww_device *device, byte_span binary,
                               const kernel_signature *signature, ww_kernel *kernel);

/* Checks a shape against a device's limits and, unless `resources` is NULL, a kernel's. */
ww_status shape_check(const launch_shape *shape, const device_info *info,
                      const kernel_signature *signature, const kernel_resources *resources);

/* Launches with parameters that are already packed. */
ww_status kernel_launch(ww_kernel *kernel, const launch_request *request);

/* Parameters are packed in one of these, which suits any type's alignment. */
typedef struct parameter_block {
    _Alignas(16) unsigned char bytes[PARAMETER_LIMIT_BYTES];
} parameter_block;

/* Checks arguments against the kernel's signature. A host array's address is the host's. */
ww_status arguments_pack(const ww_kernel *kernel, const ww_argument *arguments, size_t count,
                         unsigned char *packed);

/* The same for one number. On failure the message says what was given. */
bool argument_pack_number(const parameter *wanted, ww_argument argument, void *slot);

/* NULL for any other kind of argument. */
const ww_array *argument_array(ww_argument argument);

/* False for any other kind of argument. */
bool argument_number(ww_argument argument, number *value);

#endif
