/* Taking one sample of some work: reset, flush, gate, and read a clock. */
#include "measure/stopwatch.h"

#include "measure/kernel_log.h"
#include "measure/probe.h"
#include "measure/statistics.h"
#include "nvidia/cupti_timing.h"

#include <math.h>

enum {
    GATE_PATIENCE_NS = 200000000,
    /* A longer queue could fill, and then the host would wait for the gate that waits for it. */
    MOST_GATED_KERNELS = 128,
    CLOCK_SPAN_NS = 200000,
    FLUSH_CACHE_MULTIPLE = 2,
    CUPTI_ATTEMPTS = 3,
    CALIBRATION_SAMPLES = 31,
    CALIBRATION_LIMIT_NS = 500000000,
    GRAPH_LAUNCHES = 200
};

/* In pinned memory, which the probes use in place. */
typedef struct mailbox {
    volatile unsigned is_open;
    volatile unsigned timed_out;
    double megahertz;
} mailbox;

struct stopwatch {
    ww_device *device;
    ww_stream *stream;
    ww_clock clock;
    ww_cache cache;
    text warnings;
    ww_timer *timer;
    mailbox *mail;
    ww_kernel *gate, *empty, *flush, *clock_reader;
    ww_array *flush_buffer;
    bool is_gated;
    /* Its name would not do: CUPTI can give a kernel the name of one that was unloaded. */
    uint32_t gate_correlation;
    double overhead_ns;
    kernel_log records;
};

const char *clock_name(ww_clock clock)
{
    return clock == WW_CLOCK_CUPTI ? "cupti" : clock == WW_CLOCK_EVENTS ? "events" : "host";
}

const char *cache_name(ww_cache cache)
{
    return cache == WW_CACHE_COLD ? "cold" : "warm";
}

static ww_status read_records(stopwatch *watch, uint64_t kernel_count, double *elapsed_ns)
{
    WW_TRY(cupti_flush());
    WW_TRY(kernel_log_time(&watch->records, watch->gate_correlation, kernel_count, elapsed_ns));
    if (cupti_dropped_count() > 0)
        return FAIL(WW_ERROR_DEVICE, "CUPTI dropped some of its records");
    return WW_OK;
}

static ww_status measure_on_host(stopwatch *watch, const timed_work *work, double *elapsed_ns)
{
    WW_TRY(stream_wait(watch->device, watch->stream));
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(work->launch(work->context));
    WW_TRY(stream_wait(watch->device, watch->stream));
    *elapsed_ns = (double)(ww_host_time_ns() - start_ns);
    return WW_OK;
}

static ww_status queue_behind_gate(stopwatch *watch, const timed_work *work)
{
    mailbox *mail = watch->mail;
    ww_argument arguments[] = {ww_argument_pointer((void *)&mail->is_open),
                               ww_argument_pointer((void *)&mail->timed_out),
                               ww_argument_int(GATE_PATIENCE_NS)};
    WW_TRY(probe_launch(watch->gate, 1, watch->stream, arguments, COUNT_OF(arguments)));
    if (watch->clock == WW_CLOCK_CUPTI) {
        watch->gate_correlation = cupti_latest_launch();
        return work->launch(work->context);
    }
    WW_TRY(ww_timer_start(watch->timer, watch->stream));
    WW_TRY(work->launch(work->context));
    return ww_timer_stop(watch->timer, watch->stream);
}

static ww_status measure_on_device(stopwatch *watch, const timed_work *work, double *elapsed_ns)
{
    watch->mail->is_open = !watch->is_gated || work->kernel_count > MOST_GATED_KERNELS;
    watch->mail->timed_out = false;
    ww_status status = queue_behind_gate(watch, work);
    watch->mail->is_open = true;
    WW_TRY(status);
    WW_TRY(ww_device_synchronize(watch->device));
    if (watch->clock == WW_CLOCK_CUPTI)
        return read_records(watch, work->kernel_count, elapsed_ns);
    WW_TRY(ww_timer_elapsed(watch->timer, elapsed_ns));
    *elapsed_ns = fmax(*elapsed_ns - watch->overhead_ns, 0);
    return WW_OK;
}

static ww_status measure_once(stopwatch *watch, const timed_work *work, double *elapsed_ns)
{
    if (work->reset)
        WW_TRY(work->reset(work->context));
    if (watch->cache == WW_CACHE_COLD) {
        ww_argument buffer = ww_argument_array(watch->flush_buffer);
        size_t threads = watch->flush_buffer->count / PROBE_THREAD_BYTES;
        WW_TRY(probe_launch(watch->flush, threads, watch->stream, &buffer, 1));
    }
    if (watch->clock == WW_CLOCK_HOST)
        return measure_on_host(watch, work, elapsed_ns);
    return measure_on_device(watch, work, elapsed_ns);
}

ww_status stopwatch_measure(stopwatch *watch, const timed_work *work, double *elapsed_ns)
{
    /* Once may be a host that was descheduled. Twice is work that waits for the device. */
    for (int attempt = 0; attempt < 2; attempt++) {
        WW_TRY(measure_once(watch, work, elapsed_ns));
        if (watch->clock == WW_CLOCK_HOST || !watch->mail->timed_out)
            return WW_OK;
    }
    watch->is_gated = false;
    watch->overhead_ns = 0;
    text_add(&watch->warnings, "launches wait for the device here, so the time may include work on "
                               "the host or by an attached tool\n");
    return measure_once(watch, work, elapsed_ns);
}

static ww_status launch_empty(void *context)
{
    stopwatch *watch = context;
    return probe_launch(watch->empty, 1, watch->stream, NULL, 0);
}

typedef struct graph_work {
    stopwatch *watch;
    void *graph;
} graph_work;

static ww_status launch_graph(void *context)
{
    const graph_work *work = context;
    ww_device *device = work->watch->device;
    return device->backend->graph_launch(device->state, work->graph,
                                         ww_stream_handle(work->watch->stream));
}

static ww_status median_of(stopwatch *watch, const timed_work *work, double *median_ns)
{
    double samples[CALIBRATION_SAMPLES];
    /* Under a sanitizer, one graph can take a second. */
    int64_t deadline_ns = ww_host_time_ns() + CALIBRATION_LIMIT_NS;
    size_t count = 0;
    do
        WW_TRY(stopwatch_measure(watch, work, &samples[count++]));
    while (count < COUNT_OF(samples) && ww_host_time_ns() < deadline_ns);
    *median_ns = summarise_in_place(samples, count).median;
    return WW_OK;
}

/* An empty kernel's own time is its share of a graph of many. The rest of what events read for it
 * is their overhead. */
static ww_status calibrate_events(stopwatch *watch)
{
    ww_device *device = watch->device;
    double alone_ns;
    WW_TRY(median_of(watch, &(timed_work){launch_empty, NULL, watch, 1}, &alone_ns));
    if (!watch->is_gated)
        return WW_OK;

    launch_shape shape = {{1, 1, 1}, {1, 1, 1}, 0};
    graph_work many = {.watch = watch};
    WW_TRY(device->backend->graph_create(device->state, watch->empty->function,
                                         &(launch_request){.shape = &shape}, GRAPH_LAUNCHES,
                                         &many.graph));
    double graph_ns;
    ww_status status = median_of(watch, &(timed_work){launch_graph, NULL, &many, 0}, &graph_ns);
    device->backend->graph_destroy(device->state, many.graph);
    if (status == WW_OK && watch->is_gated)
        watch->overhead_ns = alone_ns - (graph_ns - alone_ns) / (GRAPH_LAUNCHES - 1);
    return status;
}

/* CUPTI can attach and yet deliver nothing, so it has to time an empty kernel first. A single miss
 * is not held against it, since the fallback lasts as long as the stopwatch. */
static bool cupti_times_empty_kernel(stopwatch *watch)
{
    double elapsed_ns;
    timed_work empty = {launch_empty, NULL, watch, 1};
    for (int attempt = 0; attempt < CUPTI_ATTEMPTS; attempt++)
        if (stopwatch_measure(watch, &empty, &elapsed_ns) == WW_OK)
            return true;
    return false;
}

static void try_cupti(stopwatch *watch)
{
    cupti_listener listener = {.on_record = kernel_log_add, .context = &watch->records};
    if (cupti_start(watch->device->info.driver_version, listener) == WW_OK) {
        watch->clock = WW_CLOCK_CUPTI;
        if (cupti_watch_calls(true) == WW_OK && cupti_record_kernels() == WW_OK &&
            cupti_times_empty_kernel(watch))
            return;
        cupti_stop();
        watch->clock = WW_CLOCK_EVENTS;
    }
    text_printf(&watch->warnings, "timed with events: %s\n", ww_last_error());
}

static ww_status set_up_device_clock(stopwatch *watch, ww_clock wanted)
{
    ww_device *device = watch->device;
    void *mail;
    WW_TRY(ww_pinned_allocate(device, sizeof(mailbox), &mail));
    watch->mail = mail;
    WW_TRY(probe_load(device, "clock", &watch->clock_reader));
    if (wanted == WW_CLOCK_HOST)
        return WW_OK;
    WW_TRY(probe_load(device, "gate", &watch->gate));
    WW_TRY(probe_load(device, "empty", &watch->empty));
    WW_TRY(ww_timer_create(device, &watch->timer));
    watch->clock = WW_CLOCK_EVENTS;
    if (wanted == WW_CLOCK_CUPTI)
        try_cupti(watch);
    return watch->clock == WW_CLOCK_EVENTS ? calibrate_events(watch) : WW_OK;
}

ww_status stopwatch_create(ww_device *device, ww_clock clock, ww_stream *stream, stopwatch **watch)
{
    stopwatch *created = malloc(sizeof *created);
    if (!created)
        return FAIL_MEMORY();
    *created = (stopwatch){.device = device,
                           .stream = stream,
                           .clock = WW_CLOCK_HOST,
                           .cache = WW_CACHE_WARM,
                           .is_gated = true,
                           .records = KERNEL_LOG_EMPTY};
    ww_status status = device->info.is_host ? WW_OK : set_up_device_clock(created, clock);
    if (status == WW_OK)
        *watch = created;
    else
        stopwatch_free(created);
    return status;
}

void stopwatch_free(stopwatch *watch)
{
    if (!watch)
        return;
    if (watch->clock == WW_CLOCK_CUPTI)
        cupti_stop();
    ww_kernel *const kernels[] = {watch->gate, watch->empty, watch->flush, watch->clock_reader};
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        ww_kernel_free(kernels[i]);
    ww_array_free(watch->flush_buffer);
    ww_timer_free(watch->timer);
    ww_pinned_free(watch->device, watch->mail);
    text_free(&watch->warnings);
    kernel_log_free(&watch->records);
    free(watch);
}

ww_status stopwatch_prepare(stopwatch *watch, ww_cache cache)
{
    ww_device *device = watch->device;
    if (cache == WW_CACHE_COLD && !watch->flush)
        WW_TRY(probe_load(device, "flush", &watch->flush));
    if (cache == WW_CACHE_COLD && !watch->flush_buffer)
        WW_TRY(probe_create_buffer(device, device->info.cache_bytes * FLUSH_CACHE_MULTIPLE, "fill",
                                   &watch->flush_buffer));
    watch->cache = cache;
    return WW_OK;
}

ww_status stopwatch_read_megahertz(stopwatch *watch, double *megahertz)
{
    *megahertz = NAN;
    if (!watch->clock_reader)
        return WW_OK;
    ww_argument arguments[] = {ww_argument_pointer(&watch->mail->megahertz),
                               ww_argument_int(CLOCK_SPAN_NS)};
    WW_TRY(probe_launch(watch->clock_reader, 1, watch->stream, arguments, COUNT_OF(arguments)));
    WW_TRY(stream_wait(watch->device, watch->stream));
    *megahertz = watch->mail->megahertz;
    return WW_OK;
}

const ww_device *stopwatch_device(const stopwatch *watch)
{
    return watch->device;
}

ww_clock stopwatch_clock(const stopwatch *watch)
{
    return watch->clock;
}

void stopwatch_add_warnings(const stopwatch *watch, text *warnings)
{
    text_add(warnings, text_string(&watch->warnings));
    if (watch->clock == WW_CLOCK_CUPTI)
        text_add(warnings, cupti_caveat());
}

bool stopwatch_is_hindered(const stopwatch *watch)
{
    return !watch->is_gated;
}
