/* Taking activity records from CUPTI to the spool. */
#include "profile/agent/tracing.h"

#include "base/list.h"
#include "nvidia/cupti_library.h"
#include "nvidia/cupti_records.h"
#include "profile/agent/spool.h"

#include <string.h>

/* CUPTI keeps a buffer while one record in it is unfinished, and a crash loses what it keeps. So a
 * buffer is sized to fill in about this time. */
enum { BUFFER_LIFE_NS = 20000000, SMALLEST_BUFFER_BYTES = 4 << 10, LARGEST_BUFFER_BYTES = 1 << 20 };

static atomic_long buffers_held;
static atomic_bool has_faulted;
static atomic_bool has_kernels;
static _Atomic uint32_t newest_expected;
static _Atomic uint32_t newest_recorded;

static void CUPTIAPI provide_buffer(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    static _Thread_local size_t size_bytes;
    static _Thread_local int64_t last_request_ns;
    int64_t now_ns = agent_time_ns();
    int64_t life_ns = now_ns - last_request_ns;
    last_request_ns = now_ns;
    if (life_ns < BUFFER_LIFE_NS / 2)
        size_bytes *= 2;
    else if (life_ns > BUFFER_LIFE_NS)
        size_bytes /= (size_t)divide_up((size_t)life_ns, BUFFER_LIFE_NS);
    size_bytes = round_up(larger(size_bytes, 1), SMALLEST_BUFFER_BYTES);
    size_bytes = smaller(size_bytes, LARGEST_BUFFER_BYTES);

    *buffer = malloc(size_bytes);
    *size = *buffer ? size_bytes : 0;
    *record_limit = 0;
    buffers_held += *buffer != NULL;
}

/* Work that had not ended has both times 0. A graph's serialised kernels have false ones. */
static int64_t spool_time(const activity *record, uint64_t time_ns)
{
    bool is_timed = activity_times_are_valid(record->start_ns, record->end_ns);
    bool is_invalid = record->kind == ACTIVITY_KERNEL && record->graph &&
                      (agent.flags & AGENT_SERIALISES_KERNELS);
    return is_timed && !is_invalid ? (int64_t)time_ns - agent.origin_ns : 0;
}

#define WORK_VALUES(record)                                                                        \
    spool_time(record, (record)->start_ns), spool_time(record, (record)->end_ns),                  \
        (record)->correlation, (record)->device, (record)->context, (record)->stream,              \
        (record)->graph

static void put_kernel(const activity *record)
{
    enum { NAME_POSITION = 7 };
    const int32_t *grid = record->kernel.grid;
    const int32_t *block = record->kernel.block;
    int64_t values[] = {WORK_VALUES(record),
                        0,
                        grid[0],
                        grid[1],
                        grid[2],
                        block[0],
                        block[1],
                        block[2],
                        record->kernel.registers,
                        record->kernel.static_shared_bytes,
                        record->kernel.dynamic_shared_bytes};
    spool_put_named(RECORD_KERNEL, values, COUNT_OF(values), NAME_POSITION, record->name, NULL);
}

static void put_copy(const activity *record)
{
    enum { PEER_VALUES = 4 };
    int64_t values[] = {WORK_VALUES(record),
                        record->kind == ACTIVITY_FILL ? DIRECTION_FILL : record->copy.direction,
                        (int64_t)record->copy.bytes,
                        record->copy.source_memory,
                        record->copy.target_memory,
                        record->copy.source_device,
                        record->copy.source_context,
                        record->copy.target_device,
                        record->copy.target_context};
    size_t count = COUNT_OF(values) - (record->copy.is_between_devices ? 0 : PEER_VALUES);
    spool_put(RECORD_COPY, values, count, NULL);
}

static void put_call(const activity *record)
{
    enum { NAME_POSITION = 3 };
    const char *name = NULL;
    cupti.cuptiGetCallbackName(record->call.is_runtime ? CUPTI_CB_DOMAIN_RUNTIME_API
                                                       : CUPTI_CB_DOMAIN_DRIVER_API,
                               record->call.function, &name);
    int64_t values[] = {spool_time(record, record->start_ns),
                        spool_time(record, record->end_ns),
                        record->correlation,
                        0,
                        record->call.thread,
                        record->call.result};
    spool_put_named(RECORD_CALL, values, COUNT_OF(values), NAME_POSITION, name ? name : "unknown",
                    NULL);
}

static void put_device(const activity *record)
{
    int64_t values[DEVICE_NUMBERS + sizeof record->uuid] = {record->device, record->multiprocessors,
                                                            record->architecture};
    for (size_t i = 0; i < sizeof record->uuid; i++)
        values[DEVICE_NUMBERS + i] = record->uuid[i];
    spool_put(RECORD_DEVICE, values, COUNT_OF(values), record->name);
}

static void put_activity(const activity *record)
{
    if (record->correlation > newest_recorded)
        newest_recorded = record->correlation;
    switch (record->kind) {
    case ACTIVITY_KERNEL:
        has_kernels = true;
        put_kernel(record);
        break;
    case ACTIVITY_COPY:
    case ACTIVITY_FILL:
        put_copy(record);
        break;
    case ACTIVITY_CALL:
        put_call(record);
        break;
    case ACTIVITY_DEVICE:
        put_device(record);
        break;
    case ACTIVITY_LOADING:
    case ACTIVITY_OVERHEAD:
        spool_put_span(record->kind == ACTIVITY_LOADING ? SPAN_LOADING : SPAN_PROFILER,
                       spool_time(record, record->start_ns), spool_time(record, record->end_ns));
        break;
    }
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used)
{
    (void)size;
    if (agent_is_stale_copy)
        return;
    cupti_decode(buffer, used, put_activity);
    free(buffer);
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS)
        spool_count_lost(dropped);
    buffers_held--;
}

static uint64_t CUPTIAPI read_clock(void)
{
    return (uint64_t)ww_host_time_ns();
}

static ww_status tracing_enable(bool is_on)
{
    bool is_serial = agent.flags & AGENT_SERIALISES_KERNELS;
    const struct {
        CUpti_ActivityKind kind;
        int64_t flags;
    } kinds[] = {
        {is_serial ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
         AGENT_TRACES_GPU},
        {CUPTI_ACTIVITY_KIND_MEMCPY, AGENT_TRACES_GPU},
        {CUPTI_ACTIVITY_KIND_MEMCPY2, AGENT_TRACES_GPU},
        {CUPTI_ACTIVITY_KIND_MEMSET, AGENT_TRACES_GPU},
        {CUPTI_ACTIVITY_KIND_RUNTIME, AGENT_TRACES_RUNTIME},
        {CUPTI_ACTIVITY_KIND_DRIVER, AGENT_TRACES_DRIVER},
        {CUPTI_ACTIVITY_KIND_OVERHEAD, AGENT_TRACES_ALL},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (agent.flags & kinds[i].flags)
            WW_TRY(cupti_check(is_on ? cupti.cuptiActivityEnable(kinds[i].kind)
                                     : cupti.cuptiActivityDisable(kinds[i].kind)));
    return WW_OK;
}

ww_status tracing_start(void)
{
    /* On the host, times would outlive a kernel's fault, but each kernel would read 0.1 µs longer.
     */
    uint8_t is_on_host = false;
    size_t size = sizeof is_on_host;
    WW_TRY(CUPTI_CALL(cuptiActivitySetAttribute,
                      CUPTI_ACTIVITY_ATTR_MEM_ALLOCATION_TYPE_HOST_PINNED, &size, &is_on_host));
    WW_TRY(CUPTI_CALL(cuptiActivityRegisterTimestampCallback, read_clock));
    WW_TRY(CUPTI_CALL(cuptiActivityRegisterCallbacks, provide_buffer, take_buffer));
    WW_TRY(CUPTI_CALL(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_DEVICE));
    return agent_is_paused ? WW_OK : tracing_enable(true);
}

void tracing_set_paused(bool is_paused)
{
    if (atomic_exchange(&agent_is_paused, is_paused) == is_paused)
        return;
    SPOOL_PUT(RECORD_PAUSE, NULL, agent_time_ns(), is_paused);
    if (tracing_enable(!is_paused) != WW_OK)
        spool_note(true, "%s", ww_last_error());
}

void tracing_expect(uint32_t correlation)
{
    atomic_store_explicit(&newest_expected, correlation, memory_order_relaxed);
}

void tracing_after_fault(void)
{
    if (atomic_exchange(&has_faulted, true))
        return;
    tracing_flush();
    spool_flush(SPOOL_OPEN);
}

bool tracing_flush(void)
{
    if (buffers_held > 0)
        cupti.cuptiActivityFlushAll(has_faulted ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    return buffers_held <= 0;
}

void tracing_finish(void)
{
    uint32_t expected = newest_expected;
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    if (expected > newest_recorded)
        spool_note(true,
                   "it made launches that left no record: another profiler in the process, "
                   "such as torch.profiler, took CUPTI over. What ran from then on is missing");
    else if (expected > 0 && !has_kernels && (agent.flags & AGENT_TRACES_GPU))
        spool_note(true,
                   "it made launches, but no kernel was recorded: %s may be too old for this GPU "
                   "or its driver (CUDA_HOME chooses another)",
                   cupti.path);
}
