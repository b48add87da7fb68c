/* The best that a device can do: measured once, then read from the disk cache. */
#include "measure/ceilings.h"

#include "measure/probe.h"
#include "measure/stopwatch.h"
#include "runtime/pool.h"

#include <math.h>
#include <string.h>

enum { TRIES = 7, LINK_BYTES = 32 << 20, LAUNCHES_A_TRY = 200, ARITHMETIC_ROUNDS = 2048 };

/* One measurement's work, and all that it holds. */
typedef struct exercise {
    ceiling which;
    ww_device *device;
    ww_kernel *kernel;
    ww_array *arrays[2];
    void *pinned;
    size_t threads;
    ww_argument arguments[4];
    size_t argument_count;
    double amount; /* bytes, operations or launches in one try */
} exercise;

static ww_status launch_kernel(void *context)
{
    const exercise *work = context;
    return probe_launch(work->kernel, work->threads, NULL, work->arguments, work->argument_count);
}

static ww_status launch_many(void *context)
{
    for (int i = 0; i < LAUNCHES_A_TRY; i++)
        WW_TRY(launch_kernel(context));
    return WW_OK;
}

static ww_status upload(void *context)
{
    const exercise *work = context;
    return ww_array_write_async(work->arrays[0], work->pinned, LINK_BYTES, NULL);
}

static ww_status download(void *context)
{
    const exercise *work = context;
    return ww_array_read_async(work->arrays[0], work->pinned, LINK_BYTES, NULL);
}

/* Far larger than the cache, so that memory is what is measured. */
static ww_status prepare_memory(exercise *work)
{
    ww_device *device = work->device;
    size_t free_bytes;
    WW_TRY(device->backend->free_memory(device->state, &free_bytes));
    size_t size_bytes = device->info.cache_bytes * (device->info.is_host ? 4 : 20);
    size_bytes = smaller(larger(size_bytes, 128 << 20), free_bytes / 4);
    if (size_bytes < 2 * device->info.cache_bytes)
        return FAIL(WW_ERROR_MEMORY, "too little memory is free to measure its speed");
    WW_TRY(probe_load(device, "copy", &work->kernel));
    for (; work->argument_count < 2; work->argument_count++) {
        ww_array **array = &work->arrays[work->argument_count];
        WW_TRY(probe_create_buffer(device, size_bytes, "scramble", array));
        work->arguments[work->argument_count] = ww_argument_array(*array);
    }
    work->threads = work->arrays[0]->count / PROBE_THREAD_BYTES;
    work->amount = 2.0 * (double)work->arrays[0]->count;
    return WW_OK;
}

static ww_status prepare_arithmetic(exercise *work)
{
    ww_type type = work->which == CEILING_FLOAT32 ? WW_TYPE_FLOAT32 : WW_TYPE_FLOAT64;
    const device_info *info = &work->device->info;
    /* A host's chains fill twelve 32-byte vector registers. */
    int chains = info->is_host ? (int)(384 / element_info(type)->size_bytes) : 16;
    char name[64];
    FORMAT(name, "arithmetic<%s, %d>", element_info(type)->c_name, chains);
    WW_TRY(probe_load(work->device, name, &work->kernel));
    WW_TRY(ww_array_create(work->device, type, 1, &work->arrays[0]));
    work->arguments[0] = ww_argument_array(work->arrays[0]);
    work->arguments[1] = ww_argument_float(0.999);
    work->arguments[2] = ww_argument_float(0.001);
    work->arguments[3] = ww_argument_int(ARITHMETIC_ROUNDS);
    work->argument_count = 4;
    work->threads =
        (size_t)info->multiprocessors * DEFAULT_BLOCK_THREADS * (info->is_host ? 8 : 64);
    work->amount = 2.0 * (double)work->threads * chains * ARITHMETIC_ROUNDS;
    return WW_OK;
}

static ww_status prepare_link(exercise *work)
{
    WW_TRY(probe_create_buffer(work->device, LINK_BYTES, "scramble", &work->arrays[0]));
    WW_TRY(ww_pinned_allocate(work->device, LINK_BYTES, &work->pinned));
    work->amount = LINK_BYTES;
    return download(work);
}

static ww_status prepare_launches(exercise *work)
{
    work->threads = 1;
    work->amount = LAUNCHES_A_TRY;
    return probe_load(work->device, "empty", &work->kernel);
}

static const struct {
    const char *key;
    ww_status (*prepare)(exercise *work);
    ww_callback launch;
    ww_clock clock;
} ceilings[CEILING_COUNT] = {
    [CEILING_MEMORY] = {"memory_bytes_per_s", prepare_memory, launch_kernel, WW_CLOCK_EVENTS},
    [CEILING_FLOAT32] = {"float32_per_s", prepare_arithmetic, launch_kernel, WW_CLOCK_EVENTS},
    [CEILING_FLOAT64] = {"float64_per_s", prepare_arithmetic, launch_kernel, WW_CLOCK_EVENTS},
    [CEILING_UPLOAD] = {"upload_bytes_per_s", prepare_link, upload, WW_CLOCK_EVENTS},
    [CEILING_DOWNLOAD] = {"download_bytes_per_s", prepare_link, download, WW_CLOCK_EVENTS},
    [CEILING_LAUNCH] = {"launch_ns", prepare_launches, launch_many, WW_CLOCK_HOST},
};

const char *ceiling_key(ceiling which)
{
    return ceilings[which].key;
}

/* The best try counts: other work on the machine can only slow one down. */
static ww_status time_best(ceiling which, exercise *work, double *value)
{
    stopwatch *watch;
    WW_TRY(stopwatch_create(work->device, ceilings[which].clock, NULL, &watch));
    ww_status status = WW_OK;
    double best_ns = INFINITY;
    for (int i = 0; status == WW_OK && i < TRIES && !stopwatch_is_hindered(watch); i++) {
        double elapsed_ns = INFINITY;
        status = stopwatch_measure(watch, &(timed_work){ceilings[which].launch, NULL, work, 0},
                                   &elapsed_ns);
        best_ns = fmin(best_ns, elapsed_ns);
    }
    if (!stopwatch_is_hindered(watch))
        *value = which == CEILING_LAUNCH ? best_ns / work->amount : work->amount / best_ns * 1e9;
    stopwatch_free(watch);
    return status;
}

static ww_status measure(ww_device *device, ceiling which, double *value)
{
    exercise work = {.which = which, .device = device};
    ww_status status = ceilings[which].prepare(&work);
    if (status == WW_OK)
        status = time_best(which, &work, value);
    ww_kernel_free(work.kernel);
    ww_array_free(work.arrays[0]);
    ww_array_free(work.arrays[1]);
    ww_pinned_free(device, work.pinned);
    pool_drain(device);
    return status;
}

ww_status ceiling_get(ww_device *device, ceiling which, bool is_fresh, double *value)
{
    *value = NAN;
    if (ceilings[which].prepare == prepare_link && device->info.is_host)
        return WW_OK;
    text description = {0};
    text_printf(&description, "%s of %s (%s), driver %d, warpwatch %s", ceilings[which].key,
                device->info.name, device->info.identity, device->info.driver_version,
                ww_version());
    cache_key key = {0};
    cache_key_add_string(&key, text_string(&description));
    text_free(&description);

    text stored = {0};
    text *const parts[] = {&stored};
    ww_status status = WW_OK;
    if (!is_fresh && cache_read(&key, parts, 1) && stored.size == sizeof *value) {
        memcpy(value, stored.data, sizeof *value);
    } else {
        status = measure(device, which, value);
        text_append(&stored, value, sizeof *value);
        if (status == WW_OK && isfinite(*value))
            cache_write(&key, parts, 1);
    }
    text_free(&stored);
    return status;
}
