/* Choosing, opening and describing devices. */
#include "runtime/device.h"

#include "nvidia/driver_presence.h"
#include "runtime/pool.h"
#include "runtime/staging.h"

#include <string.h>

const backend *backend_for(const device_info *info)
{
    return string_equal(info->kind, cuda_backend.kind) ? &cuda_backend : &cpu_backend;
}

int ww_cuda_device_count(void)
{
    int count = 0;
    return cuda_backend.count(&count) == WW_OK ? count : 0;
}

static ww_status find_gpu(long index, device_info *info)
{
    int count;
    WW_TRY(cuda_backend.count(&count));
    if (index >= count)
        return FAIL(WW_ERROR_DEVICE, "there is no cuda:%ld: the driver sees %d GPU%s", index, count,
                    count == 1 ? "" : "s");
    return cuda_backend.describe((int)index, info);
}

ww_status device_find(const char *name, device_info *info, text *why_not_gpu)
{
    if (!name)
        name = getenv("WARPWATCH_DEVICE");
    if (!name || !*name || string_equal(name, "auto")) {
        if (find_gpu(0, info) == WW_OK)
            return WW_OK;
        if (why_not_gpu)
            text_add(why_not_gpu, ww_last_error());
        return cpu_backend.describe(0, info);
    }
    if (string_equal(name, "cpu"))
        return cpu_backend.describe(0, info);
    if (string_equal(name, "cuda"))
        return find_gpu(0, info);
    const char *digits = string_starts(name, "cuda:") ? name + strlen("cuda:") : "";
    if (*digits && digits[strspn(digits, "0123456789")] == '\0')
        return find_gpu(strtol(digits, NULL, 10), info);
    return FAIL(WW_ERROR_ARGUMENT, "`%s` is not a device: use auto, cpu, cuda or cuda:N", name);
}

/* The open devices stay usable in a forked child, where no other thread is left to undo a lock. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static ww_device *open_devices;

/* No thread holds these for long, and so the child gets whole lists at no cost. */
static void lock_all(void)
{
    pthread_mutex_lock(&list_lock);
    for (ww_device *device = open_devices; device; device = device->next_open) {
        pthread_mutex_lock(&device->pool.lock);
        pthread_mutex_lock(&device->staging.lock);
    }
}

static void unlock_all(void)
{
    for (ww_device *device = open_devices; device; device = device->next_open) {
        pthread_mutex_unlock(&device->staging.lock);
        pthread_mutex_unlock(&device->pool.lock);
    }
    pthread_mutex_unlock(&list_lock);
}

/* A fork does not wait for a copy or a kernel, which may itself be waiting for the forking thread.
 */
static void start_child(void)
{
    for (ww_device *device = open_devices; device; device = device->next_open) {
        pthread_mutex_init(&device->staging.copy_lock, NULL);
        if (device->backend->after_fork)
            device->backend->after_fork(device->state);
    }
    unlock_all();
}

static void install_handlers(void)
{
    pthread_atfork(lock_all, unlock_all, start_child);
}

static void forks_add_device(ww_device *device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    pthread_mutex_lock(&list_lock);
    device->next_open = open_devices;
    open_devices = device;
    pthread_mutex_unlock(&list_lock);
}

static void forks_remove_device(ww_device *device)
{
    pthread_mutex_lock(&list_lock);
    ww_device **link = &open_devices;
    while (*link != device)
        link = &(*link)->next_open;
    *link = device->next_open;
    pthread_mutex_unlock(&list_lock);
}

ww_status device_open(const device_info *info, ww_device **device)
{
    ww_device *opened = calloc(1, sizeof *opened);
    if (!opened)
        return FAIL_MEMORY();
    opened->backend = backend_for(info);
    opened->info = *info;
    ww_status status = opened->backend->open(info, &opened->state);
    if (status != WW_OK) {
        free(opened);
        return status;
    }
    pthread_mutex_init(&opened->pool.lock, NULL);
    staging_create(opened);
    forks_add_device(opened);
    *device = device_retain(opened);
    return WW_OK;
}

ww_status ww_device_open(const char *name, ww_device **device)
{
    REQUIRE(device);
    device_info info;
    text why_not_gpu = {0};
    ww_status status = device_find(name, &info, &why_not_gpu);
    if (status == WW_OK)
        status = device_open(&info, device);
    if (status == WW_OK && why_not_gpu.size > 0 && driver_is_expected_to_work())
        (*device)->fallback_reason = why_not_gpu;
    else
        text_free(&why_not_gpu);
    return status;
}

const char *ww_device_fallback_reason(const ww_device *device)
{
    return device->fallback_reason.data;
}

void ww_device_close(ww_device *device)
{
    if (!device || atomic_fetch_sub(&device->reference_count, 1) > 1)
        return;
    forks_remove_device(device);
    if (device->vectors)
        device->free_vectors(device);
    staging_free(device);
    pool_drain(device);
    free(device->pool.idle.items);
    pthread_mutex_destroy(&device->pool.lock);
    device->backend->close(device->state);
    text_free(&device->fallback_reason);
    free(device);
}

const char *ww_device_kind(const ww_device *device)
{
    return device->info.kind;
}

const char *ww_device_name(const ww_device *device)
{
    return device->info.name;
}

ww_status ww_device_property(const ww_device *device, ww_property property, int64_t *value)
{
    REQUIRE(device);
    REQUIRE(value);
    const device_info *info = &device->info;
    const int64_t values[] = {
        [WW_PROPERTY_ARCHITECTURE] = info->architecture,
        [WW_PROPERTY_MULTIPROCESSORS] = info->multiprocessors,
        [WW_PROPERTY_MEMORY_BYTES] = (int64_t)info->memory_bytes,
        [WW_PROPERTY_CACHE_BYTES] = (int64_t)info->cache_bytes,
        [WW_PROPERTY_MAX_BLOCK_THREADS] = info->max_block_threads,
        [WW_PROPERTY_MAX_SHARED_BYTES] = info->max_shared_bytes,
        [WW_PROPERTY_INDEX] = info->index,
    };
    if ((size_t)property >= COUNT_OF(values))
        return FAIL(WW_ERROR_ARGUMENT, "%d is not a ww_property", (int)property);
    *value = values[property];
    return WW_OK;
}

ww_status ww_device_synchronize(ww_device *device)
{
    REQUIRE(device);
    return device->backend->synchronize(device->state);
}

ww_status ww_device_release_idle_memory(ww_device *device)
{
    REQUIRE(device);
    ww_status status = ww_device_synchronize(device);
    pool_drain(device);
    return status;
}
