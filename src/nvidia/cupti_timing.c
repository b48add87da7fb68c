/* Timing this process's kernels with CUPTI. */
#include "nvidia/cupti_library.h"
#include "nvidia/cupti_records.h"
#include "nvidia/nvidia.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 64 << 10 };

/* CUPTI has one user a process, and its callbacks carry no context. */
static atomic_flag is_taken = ATOMIC_FLAG_INIT;
static CUpti_SubscriberHandle subscriber;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kernel_record_handler record_handler;
static void *record_context;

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
    uint32_t version = 0;
    FORMAT(report->path, "%s", cupti.path);
    if (cupti.cuptiGetVersion(&version) == CUPTI_SUCCESS)
        FORMAT(report->version, "API %u", version);
}

static void CUPTIAPI provide_buffer(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    *buffer = calloc(1, BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *record_limit = 0;
}

static void hand_over(const activity *record)
{
    if (record_handler && record->kind == ACTIVITY_KERNEL)
        record_handler(record_context,
                       &(kernel_record){record->name, record->start_ns, record->end_ns});
}

static void CUPTIAPI decode_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                   size_t used)
{
    (void)context;
    (void)stream;
    (void)size;
    pthread_mutex_lock(&lock);
    cupti_decode(buffer, used, hand_over);
    pthread_mutex_unlock(&lock);
    free(buffer);
}

static void set_handler(kernel_record_handler handler, void *context)
{
    pthread_mutex_lock(&lock);
    record_handler = handler;
    record_context = context;
    pthread_mutex_unlock(&lock);
}

/* Subscribing is how to learn of another profiler. No callback is ever enabled. */
static void CUPTIAPI ignore_callback(void *context, CUpti_CallbackDomain domain,
                                     CUpti_CallbackId callback, const void *data)
{
    (void)context;
    (void)domain;
    (void)callback;
    (void)data;
}

static ww_status attach(void)
{
    WW_TRY(cupti_check(cupti.cuptiSubscribe(&subscriber, ignore_callback, NULL)));
    ww_status status =
        cupti_check(cupti.cuptiActivityRegisterCallbacks(provide_buffer, decode_buffer));
    if (status == WW_OK)
        status = cupti_check(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    if (status != WW_OK)
        cupti.cuptiUnsubscribe(subscriber);
    return status;
}

ww_status cupti_start(int driver_version, kernel_record_handler handler, void *context)
{
    if (getenv("CUDA_INJECTION64_PATH"))
        return FAIL(WW_ERROR_DEVICE, "another profiler is attached to this process");
    WW_TRY(cupti_load(driver_version));
    if (atomic_flag_test_and_set(&is_taken))
        return FAIL(WW_ERROR_DEVICE, "another thread is using CUPTI");
    ww_status status = attach();
    if (status == WW_OK)
        set_handler(handler, context);
    else
        atomic_flag_clear(&is_taken);
    return status;
}

ww_status cupti_flush(void)
{
    return cupti_check(cupti.cuptiActivityFlushAll(0));
}

void cupti_stop(void)
{
    set_handler(NULL, NULL);
    cupti.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    cupti.cuptiUnsubscribe(subscriber);
    atomic_flag_clear(&is_taken);
}
