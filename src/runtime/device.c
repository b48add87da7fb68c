/* Choosing, opening and describing devices. */
#include "nvidia/driver_presence.h"
#include "runtime/runtime.h"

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

ww_device *device_retain(ww_device *device)
{
    atomic_fetch_add(&device->reference_count, 1);
    return device;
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

ww_status device_copy(ww_device *device, void *target, const void *source, size_t size_bytes)
{
    if (size_bytes == 0)
        return WW_OK;
    WW_TRY(device->backend->copy(device->state, target, source, size_bytes, NULL));
    return stream_wait(device, NULL);
}
