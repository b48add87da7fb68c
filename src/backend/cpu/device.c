/* The CPU as a device: its properties, memory and events, and the back end's function table. */
#include "backend/cpu/compile/compile.h"
#include "backend/cpu/compile/compile_key.h"
#include "backend/cpu/function.h"
#include "base/shared_memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT_BYTES = 256,
    /* From this size on, an allocation lies between fences, so that a stray access
     * faults instead of landing in another array. */
    FENCED_FROM_BYTES = 256 << 10,
    COPY_PART_BYTES = 1 << 20,
    ASSUMED_CACHE_BYTES = 32 << 20
};

static ww_status count(int *device_count)
{
    *device_count = 1;
    return WW_OK;
}

/* The kernel knows the cache that a core really shares. On some processors sysconf() adds up those
 * of the whole package. */
static size_t last_level_cache_bytes(void)
{
    size_t largest = 0;
    for (int level = 0; level < 5; level++) {
        char path[64];
        text size = {0};
        FORMAT(path, "/sys/devices/system/cpu/cpu0/cache/index%d/size", level);
        if (file_read(path, 1 << 20, &size) == WW_OK)
            largest = larger(largest, strtoull(text_string(&size), NULL, 10) << 10);
        text_free(&size);
    }
    return largest ? largest : ASSUMED_CACHE_BYTES;
}

static ww_status describe(int index, device_info *info)
{
    /* The limits are a GPU's, so that what launches here launches there. */
    *info = (device_info){
        .kind = "cpu",
        .index = index,
        .is_host = true,
        .multiprocessors = (int)host_thread_count(),
        .max_block_threads = 1024,
        .max_block = {1024, 1024, 64},
        .max_grid = {INT32_MAX, 65535, 65535},
        .max_shared_bytes = CPU_MAX_SHARED_BYTES,
        .cache_bytes = last_level_cache_bytes(),
        .memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
    };
    text features = {0};
    cpu_identify(info->name, sizeof info->name, &features);
    text_free(&features);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    FORMAT(info->identity, "%s with %d threads", host, info->multiprocessors);
    return WW_OK;
}

static ww_status open_device(const device_info *info, void **device)
{
    (void)info;
    cpu_device *host = calloc(1, sizeof *host + host_thread_count() * sizeof(fiber_set *));
    if (!host || thread_pool_create(&host->pool) != WW_OK) {
        free(host);
        return FAIL_MEMORY();
    }
    pthread_mutex_init(&host->launch_lock, NULL);
    *device = host;
    return WW_OK;
}

static void close_device(void *device)
{
    cpu_device *host = device;
    thread_pool_free(host->pool);
    grid_fibers_free(&host->cooperating);
    for (size_t i = 0; i < host_thread_count(); i++)
        fibers_free(host->fibers[i]);
    pthread_mutex_destroy(&host->launch_lock);
    free(host);
}

/* A launch of another thread never ends here, so its lock and its half-used fibers are abandoned.
 * The thread pool notices a fork by itself. */
static void after_fork(void *device)
{
    cpu_device *host = device;
    if (pthread_mutex_trylock(&host->launch_lock) == 0) {
        pthread_mutex_unlock(&host->launch_lock);
        return;
    }
    pthread_mutex_init(&host->launch_lock, NULL);
    host->cooperating = (grid_fibers){0};
    for (size_t i = 0; i < host_thread_count(); i++)
        host->fibers[i] = NULL;
}

static ww_status free_memory(void *device, size_t *size_bytes)
{
    (void)device;
    *size_bytes = host_memory_available_bytes();
    return WW_OK;
}

static ww_status allocate_pinned(void *device, size_t size_bytes, void **pointer)
{
    (void)device;
    return posix_memalign(pointer, ALIGNMENT_BYTES, size_bytes) == 0 ? WW_OK : FAIL_MEMORY();
}

/* Also frees events. */
static void release_pinned(void *device, void *pointer)
{
    (void)device;
    free(pointer);
}

static ww_status allocate_fenced(void *device, size_t size_bytes, void **pointer)
{
    (void)device;
    size_t whole_bytes = size_bytes + 2 * (size_t)FENCE_BYTES;
    char *whole = mmap(NULL, whole_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (whole == MAP_FAILED)
        return FAIL_MEMORY();
    if (mprotect(whole + FENCE_BYTES, size_bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(whole, whole_bytes);
        return FAIL_MEMORY();
    }
    madvise(whole + FENCE_BYTES, size_bytes, MADV_HUGEPAGE);
    *pointer = whole + FENCE_BYTES;
    return WW_OK;
}

static void release_fenced(void *device, void *pointer, size_t size_bytes)
{
    (void)device;
    munmap((char *)pointer - FENCE_BYTES, size_bytes + 2 * (size_t)FENCE_BYTES);
}

static ww_status allocate(void *device, size_t size_bytes, void **pointer)
{
    if (size_bytes < FENCED_FROM_BYTES)
        return allocate_pinned(device, size_bytes, pointer);
    return allocate_fenced(device, size_bytes, pointer);
}

static void release(void *device, void *pointer, size_t size_bytes)
{
    if (size_bytes < FENCED_FROM_BYTES)
        release_pinned(device, pointer);
    else
        release_fenced(device, pointer, size_bytes);
}

static ww_status copy(void *device, void *target, const void *source, size_t size_bytes,
                      void *stream)
{
    (void)stream;
    cpu_device *host = device;
    pthread_mutex_lock(&host->launch_lock);
    thread_pool_copy(host->pool, memcpy, target, source, size_bytes, COPY_PART_BYTES);
    pthread_mutex_unlock(&host->launch_lock);
    return WW_OK;
}

static ww_status set_bytes(void *device, void *target, unsigned char value, size_t size_bytes)
{
    (void)device;
    memset(target, value, size_bytes);
    return WW_OK;
}

static ww_status synchronize(void *device)
{
    (void)device;
    fflush(stdout);
    return WW_OK;
}

static ww_status event_create(void *device, void **event)
{
    return allocate_pinned(device, sizeof(int64_t), event);
}

static ww_status event_record(void *device, void *event, void *stream)
{
    (void)device;
    (void)stream;
    *(int64_t *)event = ww_host_time_ns();
    return WW_OK;
}

static ww_status event_elapsed(void *device, void *start, void *stop, double *elapsed_ns)
{
    (void)device;
    *elapsed_ns = (double)(*(int64_t *)stop - *(int64_t *)start);
    return WW_OK;
}

const backend cpu_backend = {
    .kind = "cpu",
    .count = count,
    .describe = describe,
    .compile = cpu_compile,
    .open = open_device,
    .close = close_device,
    .after_fork = after_fork,
    .free_memory = free_memory,
    .allocate = allocate,
    .release = release,
    .allocate_fenced = allocate_fenced,
    .release_fenced = release_fenced,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
    .copy = copy,
    .set_bytes = set_bytes,
    .load = cpu_load,
    .unload = cpu_unload,
    .find_variable = cpu_find_variable,
    .launch = cpu_launch_grid,
    .synchronize = synchronize,
    .event_create = event_create,
    .event_destroy = release_pinned,
    .event_record = event_record,
    .event_elapsed = event_elapsed,
};
