/* Timing this process's kernels and copies with CUPTI. */
#include "nvidia/cupti_timing.h"

#include "nvidia/cupti_library.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 64 << 10 };

/* CUPTI has one user a process, and its callbacks carry no context. */
static atomic_flag is_taken = ATOMIC_FLAG_INIT;
static CUpti_SubscriberHandle subscriber;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cupti_listener current_listener;
static atomic_size_t dropped_count;
static atomic_bool has_heard_graph;
static _Thread_local uint32_t latest_launch;

static const CUpti_ActivityKind copy_kinds[] = {
    CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

void cupti_report(int driver_version, library_report *report)
{
    *report = (library_report){0};
    if (cupti_load(driver_version) != WW_OK) {
        text places = {0};
        library_describe_places("cupti", &places);
        FORMAT(report->problem, "%s, so events time the kernels. It was sought in:%s",
               ww_last_error(), text_string(&places));
        text_free(&places);
        return;
    }
    FORMAT(report->path, "%s", cupti.path);
    if (cupti.version)
        FORMAT(report->version, "API %u", cupti.version);
}

static void CUPTIAPI provide_buffer(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    *buffer = calloc(1, BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *record_limit = 0;
}

static void hand_over(const activity *record)
{
    bool is_work = record->kind == ACTIVITY_KERNEL || record->kind == ACTIVITY_COPY ||
                   record->kind == ACTIVITY_FILL;
    if (current_listener.on_record && is_work)
        current_listener.on_record(current_listener.context, record);
}

static void count_dropped(CUcontext context, uint32_t stream)
{
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS)
        dropped_count += dropped;
}

static void CUPTIAPI decode_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                   size_t used)
{
    (void)size;
    pthread_mutex_lock(&lock);
    cupti_decode(buffer, used, hand_over);
    pthread_mutex_unlock(&lock);
    free(buffer);
    count_dropped(context, stream);
}

static void set_listener(cupti_listener listener)
{
    pthread_mutex_lock(&lock);
    current_listener = listener;
    pthread_mutex_unlock(&lock);
}

static void tell(context_event event, CUcontext handle)
{
    pthread_mutex_lock(&lock);
    if (current_listener.on_context && handle)
        current_listener.on_context(current_listener.context, event, handle);
    pthread_mutex_unlock(&lock);
}

static void tell_of_call(const CUpti_CallbackData *call)
{
    static const struct {
        const char *prefix;
        context_event event;
    } queuers[] = {
        {"cuLaunchKernel", CONTEXT_LAUNCHED}, {"cuLaunchCooperative", CONTEXT_LAUNCHED},
        {"cuLaunchGrid", CONTEXT_LAUNCHED},   {"cuGraphLaunch", CONTEXT_GRAPHED},
        {"cuMemcpy", CONTEXT_QUEUED},         {"cuMemset", CONTEXT_QUEUED},
    };
    if (call->callbackSite != CUPTI_API_EXIT || !call->functionName)
        return;
    const CUresult *result = call->functionReturnValue;
    for (size_t i = 0; i < COUNT_OF(queuers); i++) {
        if (!string_starts(call->functionName, queuers[i].prefix) || *result != CUDA_SUCCESS)
            continue;
        if (queuers[i].event == CONTEXT_LAUNCHED)
            latest_launch = call->correlationId;
        if (queuers[i].event == CONTEXT_GRAPHED)
            has_heard_graph = true;
        tell(queuers[i].event, call->context);
    }
}

static void CUPTIAPI hear_callback(void *context, CUpti_CallbackDomain domain,
                                   CUpti_CallbackId callback, const void *data)
{
    (void)context;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        tell_of_call(data);
    if (domain == CUPTI_CB_DOMAIN_RESOURCE &&
        callback == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        tell(CONTEXT_ENDING, ((const CUpti_ResourceData *)data)->context);
}

/* Subscribing is also how to learn of another profiler, so it comes before all else. */
static ww_status attach(bool hears_of_contexts)
{
    WW_TRY(cupti_check(cupti.cuptiSubscribe(&subscriber, hear_callback, NULL)));
    ww_status status =
        cupti_check(cupti.cuptiActivityRegisterCallbacks(provide_buffer, decode_buffer));
    if (status == WW_OK && hears_of_contexts)
        status = cupti_check(cupti.cuptiEnableCallback(
            1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING));
    if (status != WW_OK)
        cupti.cuptiUnsubscribe(subscriber);
    return status;
}

ww_status cupti_start(int driver_version, cupti_listener listener)
{
    if (getenv("CUDA_INJECTION64_PATH"))
        return FAIL(WW_ERROR_DEVICE, "another profiler is attached to this process");
    WW_TRY(cupti_load(driver_version));
    if (atomic_flag_test_and_set(&is_taken))
        return FAIL(WW_ERROR_DEVICE, "another measurement in this process is using CUPTI");
    ww_status status = attach(listener.on_context != NULL);
    if (status == WW_OK) {
        dropped_count = 0;
        has_heard_graph = false;
        set_listener(listener);
    } else {
        atomic_flag_clear(&is_taken);
    }
    return status;
}

ww_status cupti_watch_calls(bool is_on)
{
    return cupti_check(cupti.cuptiEnableDomain(is_on, subscriber, CUPTI_CB_DOMAIN_DRIVER_API));
}

uint32_t cupti_latest_launch(void)
{
    return latest_launch;
}

const char *cupti_caveat(void)
{
    return has_heard_graph
               ? "a graph was launched: if it has a loop (a conditional node), the time "
                 "from CUPTI can count one turn alone\n"
               : "";
}

ww_status cupti_record_kernels(void)
{
    return cupti_check(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

ww_status cupti_record_copies(void)
{
    for (size_t i = 0; i < COUNT_OF(copy_kinds); i++)
        WW_TRY(cupti_check(cupti.cuptiActivityEnable(copy_kinds[i])));
    return WW_OK;
}

ww_status cupti_flush(void)
{
    return cupti_check(cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
}

size_t cupti_dropped_count(void)
{
    count_dropped(NULL, 0);
    return dropped_count;
}

void cupti_stop(void)
{
    set_listener((cupti_listener){0});
    cupti.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    for (size_t i = 0; i < COUNT_OF(copy_kinds); i++)
        cupti.cuptiActivityDisable(copy_kinds[i]);
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    cupti.cuptiUnsubscribe(subscriber);
    atomic_flag_clear(&is_taken);
}
