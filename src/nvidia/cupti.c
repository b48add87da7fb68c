/* CUPTI, loaded at run time, and the decoder of its kernel records. */
#include "nvidia/nvidia.h"

#include <cupti_activity.h>
#include <cupti_version.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(cuptiGetVersion)                                                                             \
    X(cuptiGetResultString)                                                                        \
    X(cuptiSubscribe)                                                                              \
    X(cuptiUnsubscribe)                                                                            \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityDisable)                                                                        \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)

typedef struct cupti_table {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a field's name takes none */
#define DECLARE_FIELD(name) __typeof__(name) *name;
    CUPTI_FUNCTIONS(DECLARE_FIELD)
#undef DECLARE_FIELD
    char path[PATH_MAX];
} cupti_table;

enum { BUFFER_BYTES = 64 << 10 };

/* CUPTI has one user a process, and its callbacks carry no context. */
static cupti_table cupti;
static atomic_flag is_taken = ATOMIC_FLAG_INIT;
static CUpti_SubscriberHandle subscriber;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kernel_record_handler record_handler;
static void *record_context;

static ww_status open_cupti(int driver_version)
{
    static const library_symbol symbols[] = {
#define DESCRIBE_SYMBOL(name) {#name, offsetof(cupti_table, name), false},
        CUPTI_FUNCTIONS(DESCRIBE_SYMBOL)
#undef DESCRIBE_SYMBOL
    };
    int newest = library_newest_major(driver_version);
    for (int major = newest; major >= OLDEST_CUDA_MAJOR; major--) {
        void *library = library_open("cupti", major, NULL);
        if (library)
            return library_bind(library, symbols, COUNT_OF(symbols), &cupti, cupti.path);
    }
    return FAIL(WW_ERROR_DEVICE, "libcupti.so.%d was not found", newest);
}

static ww_status load(int driver_version)
{
    pthread_mutex_lock(&lock);
    ww_status status = cupti.path[0] ? WW_OK : open_cupti(driver_version);
    pthread_mutex_unlock(&lock);
    return status;
}

void cupti_report(int driver_version, library_report *report)
{
    *report = (library_report){0};
    if (load(driver_version) != WW_OK) {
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

static ww_status check(CUptiResult result)
{
    if (result == CUPTI_SUCCESS)
        return WW_OK;
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return FAIL(WW_ERROR_DEVICE, "another profiler is using CUPTI");
    const char *name = "an unknown error";
    cupti.cuptiGetResultString(result, &name);
    return FAIL(WW_ERROR_DEVICE, "CUPTI failed with %s", name);
}

static void CUPTIAPI provide_buffer(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    *buffer = calloc(1, BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *record_limit = 0;
}

static void CUPTIAPI decode_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                   size_t used)
{
    (void)context;
    (void)stream;
    (void)size;
    pthread_mutex_lock(&lock);
    CUpti_Activity *activity = NULL;
    while (record_handler &&
           cupti.cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS) {
        if (activity->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            continue;
        /* CUDA 12.0's record. Later ones only add fields at its end. */
        const CUpti_ActivityKernel9 *kernel = (const CUpti_ActivityKernel9 *)activity;
        kernel_record record = {kernel->name ? kernel->name : "", kernel->start, kernel->end};
        record_handler(record_context, &record);
    }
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
    WW_TRY(check(cupti.cuptiSubscribe(&subscriber, ignore_callback, NULL)));
    ww_status status = check(cupti.cuptiActivityRegisterCallbacks(provide_buffer, decode_buffer));
    if (status == WW_OK)
        status = check(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    if (status != WW_OK)
        cupti.cuptiUnsubscribe(subscriber);
    return status;
}

ww_status cupti_start(int driver_version, kernel_record_handler handler, void *context)
{
    if (getenv("CUDA_INJECTION64_PATH"))
        return FAIL(WW_ERROR_DEVICE, "another profiler is attached to this process");
    WW_TRY(load(driver_version));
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
    return check(cupti.cuptiActivityFlushAll(0));
}

void cupti_stop(void)
{
    set_handler(NULL, NULL);
    cupti.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    cupti.cuptiUnsubscribe(subscriber);
    atomic_flag_clear(&is_taken);
}
