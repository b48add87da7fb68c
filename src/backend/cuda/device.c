/* The CUDA back end's devices, memory, streams and events, and its function table. */
#include "backend/cuda/compile.h"
#include "backend/cuda/context.h"
#include "backend/cuda/function.h"

#include <stdlib.h>

static ww_status count(int *device_count)
{
    *device_count = 0;
    WW_TRY(driver_load());
    return driver_check(driver.device_count(device_count), "count the GPUs");
}

static ww_status read_attributes(CUdevice handle, device_info *info)
{
    int major = 0;
    int minor = 0;
    int cache_bytes = 0;
    const struct {
        CUdevice_attribute attribute;
        int *value;
    } wanted[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &cache_bytes},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &info->multiprocessors},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &info->multiprocessor_threads},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &info->clock_khz},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &info->max_block_threads},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &info->max_block[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &info->max_block[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &info->max_block[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &info->max_grid[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &info->max_grid[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &info->max_grid[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &info->max_shared_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        WW_TRY(driver_check(driver.device_attribute(wanted[i].value, wanted[i].attribute, handle),
                            "read the GPU's properties"));
    info->architecture = major * 10 + minor;
    info->cache_bytes = (size_t)cache_bytes;
    return WW_OK;
}

static ww_status describe(int index, device_info *info)
{
    *info = (device_info){.kind = "cuda", .index = index, .driver_version = driver.version};
    CUdevice handle;
    CUuuid uuid;
    WW_TRY(driver_check(driver.device_get(&handle, index), "find the GPU"));
    WW_TRY(driver_check(driver.device_name(info->name, sizeof info->name, handle), "name the GPU"));
    WW_TRY(
        driver_check(driver.device_memory(&info->memory_bytes, handle), "size the GPU's memory"));
    WW_TRY(driver_check(driver.device_uuid(&uuid, handle), "identify the GPU"));
    for (size_t i = 0; i < sizeof uuid.bytes; i++)
        string_format(info->identity + 2 * i, 3, "%02x", (unsigned char)uuid.bytes[i]);
    return read_attributes(handle, info);
}

static ww_status open_device(const device_info *info, void **device)
{
    cuda_device opened = {.max_shared_bytes = info->max_shared_bytes,
                          .multiprocessors = info->multiprocessors};
    WW_TRY(driver_check(driver.device_get(&opened.handle, info->index), "find the GPU"));
    WW_TRY(driver_check(driver.context_retain(&opened.context, opened.handle), "open the GPU"));
    cuda_device *kept = malloc(sizeof *kept);
    if (!kept) {
        driver.context_release(opened.handle);
        return FAIL_MEMORY();
    }
    *kept = opened;
    *device = kept;
    return WW_OK;
}

static void close_device(void *device)
{
    driver.context_release(((cuda_device *)device)->handle);
    free(device);
}

static ww_status free_memory(void *device, size_t *size_bytes)
{
    size_t total;
    return CUDA_CALL(device, memory_info(size_bytes, &total), "read the GPU's free memory");
}

static ww_status allocate(void *device, size_t size_bytes, void **pointer)
{
    CUdeviceptr address = 0;
    WW_TRY(CUDA_CALL(device, allocate(&address, size_bytes), "allocate GPU memory"));
    *pointer = (void *)address; /* NOLINT(performance-no-int-to-ptr): the driver's type */
    return WW_OK;
}

static void release(void *device, void *pointer, size_t size_bytes)
{
    (void)size_bytes;
    CUDA_RELEASE(device, release((CUdeviceptr)pointer));
}

static ww_status allocate_pinned(void *device, size_t size_bytes, void **pointer)
{
    unsigned flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
    return CUDA_CALL(device, allocate_host(pointer, size_bytes, flags), "pin host memory");
}

static void release_pinned(void *device, void *pointer)
{
    CUDA_RELEASE(device, release_host(pointer));
}

static ww_status copy(void *device, void *target, const void *source, size_t size_bytes,
                      void *stream)
{
    return CUDA_CALL(device, copy((CUdeviceptr)target, (CUdeviceptr)source, size_bytes, stream),
                     "copy memory");
}

static ww_status download(void *device, void *target, const void *source, size_t size_bytes)
{
    return CUDA_CALL(device, download(target, (CUdeviceptr)source, size_bytes), "copy memory");
}

static ww_status set_bytes(void *device, void *target, unsigned char value, size_t size_bytes)
{
    return CUDA_CALL(device, set_bytes((CUdeviceptr)target, value, size_bytes, NULL),
                     "fill memory");
}

/* The call for several attributes answers 0 for memory that the driver does not know, where the
 * call for one would fail. */
static bool is_pageable(void *device, const void *memory)
{
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void *answer = &type;
    ww_status status = CUDA_CALL(
        device, pointer_attributes(1, &attribute, &answer, (CUdeviceptr)memory), "identify memory");
    return status == WW_OK && type == 0;
}

static ww_status synchronize(void *device)
{
    return CUDA_CALL(device, context_synchronize(), "wait for the GPU");
}

static ww_status stream_create(void *device, void **stream)
{
    CUstream created = NULL;
    WW_TRY(CUDA_CALL(device, stream_create(&created, CU_STREAM_DEFAULT), "create a stream"));
    *stream = created;
    return WW_OK;
}

static void stream_destroy(void *device, void *stream)
{
    CUDA_RELEASE(device, stream_destroy(stream));
}

static ww_status stream_synchronize(void *device, void *stream)
{
    return CUDA_CALL(device, stream_synchronize(stream), "wait for a stream");
}

static ww_status stream_follow(void *device, void *follower, void *leader)
{
    CUevent event = NULL;
    WW_TRY(CUDA_CALL(device, event_create(&event, CU_EVENT_DISABLE_TIMING), "create an event"));
    ww_status status = CUDA_CALL(device, event_record(event, leader), "record an event");
    if (status == WW_OK)
        status = CUDA_CALL(device, stream_wait_event(follower, event, 0), "order two streams");
    CUDA_RELEASE(device, event_destroy(event));
    return status;
}

static ww_status event_create(void *device, void **event)
{
    CUevent created = NULL;
    WW_TRY(CUDA_CALL(device, event_create(&created, CU_EVENT_DEFAULT), "create an event"));
    *event = created;
    return WW_OK;
}

static void event_destroy(void *device, void *event)
{
    CUDA_RELEASE(device, event_destroy(event));
}

static ww_status event_record(void *device, void *event, void *stream)
{
    return CUDA_CALL(device, event_record(event, stream), "record an event");
}

static ww_status event_wait(void *device, void *event)
{
    return CUDA_CALL(device, event_synchronize(event), "wait for an event");
}

static bool event_is_done(void *device, void *event)
{
    cuda_enter(device);
    CUresult result = driver.event_query(event);
    cuda_leave();
    return result != CUDA_ERROR_NOT_READY;
}

static ww_status event_elapsed(void *device, void *start, void *stop, double *elapsed_ns)
{
    float milliseconds = 0;
    WW_TRY(event_wait(device, stop));
    WW_TRY(CUDA_CALL(device, event_elapsed(&milliseconds, start, stop), "read a timer"));
    *elapsed_ns = milliseconds * 1e6;
    return WW_OK;
}

static ww_status graph_launch(void *device, void *graph, void *stream)
{
    return CUDA_CALL(device, graph_launch(graph, stream), "launch a graph");
}

static void graph_destroy(void *device, void *graph)
{
    CUDA_RELEASE(device, graph_instance_destroy(graph));
}

const backend cuda_backend = {
    .kind = "cuda",
    .count = count,
    .describe = describe,
    .compile = cuda_compile,
    .open = open_device,
    .close = close_device,
    .free_memory = free_memory,
    .allocate = allocate,
    .release = release,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
    .copy = copy,
    .set_bytes = set_bytes,
    .is_pageable = is_pageable,
    .download = download,
    .import = cuda_import,
    .load = cuda_load,
    .unload = cuda_unload,
    .find_variable = cuda_find_variable,
    .launch = cuda_launch,
    .resident_blocks = cuda_resident_blocks,
    .synchronize = synchronize,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_synchronize = stream_synchronize,
    .stream_follow = stream_follow,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_elapsed = event_elapsed,
    .event_wait = event_wait,
    .event_is_done = event_is_done,
    .graph_create = cuda_graph_create,
    .graph_launch = graph_launch,
    .graph_destroy = graph_destroy,
};
