/* What the whole process does on its GPUs, by CUPTI: which contexts it uses, and for how long. */
#include "measure/tracer.h"

#include "base/list.h"
#include "nvidia/cupti_timing.h"

#include <pthread.h>

typedef struct interval {
    uint64_t start_ns;
    uint64_t end_ns;
} interval;

typedef LIST(interval) interval_list;

/* What was heard between two collections. */
typedef struct tally {
    interval_list kernels;
    interval_list copies;
    uint32_t last_device;
    bool has_many_devices;
    bool has_launched;
    bool has_queued;
    size_t lost_count;
} tally;

struct tracer {
    pthread_mutex_t lock;
    context_set contexts;
    bool has_too_many_contexts;
    tally heard;
};

static void keep_record(void *context, const activity *record)
{
    tracer *trace = context;
    tally *heard = &trace->heard;
    pthread_mutex_lock(&trace->lock);
    if (heard->kernels.count + heard->copies.count > 0 && record->device != heard->last_device)
        heard->has_many_devices = true;
    heard->last_device = record->device;
    interval_list *list = record->kind == ACTIVITY_KERNEL ? &heard->kernels : &heard->copies;
    interval span = {record->start_ns, record->end_ns};
    if (!activity_times_are_valid(span.start_ns, span.end_ns) || LIST_PUSH(list, span) != WW_OK)
        heard->lost_count++;
    pthread_mutex_unlock(&trace->lock);
}

static void note_context(void *context, context_event event, void *handle)
{
    tracer *trace = context;
    pthread_mutex_lock(&trace->lock);
    if (event == CONTEXT_ENDING) {
        context_set_remove(&trace->contexts, handle);
    } else {
        trace->has_too_many_contexts |= !context_set_add(&trace->contexts, handle);
        trace->heard.has_queued = true;
        trace->heard.has_launched |= event == CONTEXT_LAUNCHED;
    }
    pthread_mutex_unlock(&trace->lock);
}

static tally take_tally(tracer *trace)
{
    pthread_mutex_lock(&trace->lock);
    tally taken = trace->heard;
    trace->heard = (tally){0};
    pthread_mutex_unlock(&trace->lock);
    return taken;
}

static void tally_free(tally heard)
{
    free(heard.kernels.items);
    free(heard.copies.items);
}

ww_status tracer_create(int driver_version, tracer **created)
{
    tracer *trace = malloc(sizeof *trace);
    if (!trace)
        return FAIL_MEMORY();
    *trace = (tracer){.lock = PTHREAD_MUTEX_INITIALIZER};
    ww_status status =
        cupti_start(driver_version, (cupti_listener){keep_record, note_context, trace});
    if (status == WW_OK)
        *created = trace;
    else
        free(trace);
    return status;
}

void tracer_free(tracer *trace)
{
    if (!trace)
        return;
    cupti_stop();
    tally_free(trace->heard);
    free(trace);
}

ww_status tracer_contexts(tracer *trace, context_set *contexts)
{
    pthread_mutex_lock(&trace->lock);
    *contexts = trace->contexts;
    bool is_whole = !trace->has_too_many_contexts;
    pthread_mutex_unlock(&trace->lock);
    if (!is_whole)
        return FAIL(WW_ERROR_UNSUPPORTED, "a benchmark can follow at most %d CUDA contexts",
                    MOST_CONTEXTS);
    return WW_OK;
}

ww_status tracer_record(tracer *trace)
{
    tally_free(take_tally(trace));
    WW_TRY(cupti_watch_calls(true));
    WW_TRY(cupti_record_kernels());
    return cupti_record_copies();
}

static int compare_starts(const void *first, const void *second)
{
    uint64_t left = ((const interval *)first)->start_ns;
    uint64_t right = ((const interval *)second)->start_ns;
    return (left > right) - (left < right);
}

static busy_time add_up(interval_list *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, compare_starts);
    busy_time total = {.count = list->count};
    uint64_t reached_ns = 0;
    for (size_t i = 0; i < list->count; i++) {
        interval span = list->items[i];
        total.sum_ns += (double)(span.end_ns - span.start_ns);
        if (span.end_ns > reached_ns) {
            total.busy_ns += (double)(span.end_ns - larger(span.start_ns, reached_ns));
            reached_ns = span.end_ns;
        }
    }
    return total;
}

static ww_status check_whole(const tally *heard)
{
    size_t lost_count = heard->lost_count + cupti_dropped_count();
    if (lost_count > 0)
        return FAIL(WW_ERROR_DEVICE,
                    "CUPTI dropped %zu of its records or gave them no time, as it does for work "
                    "that another thread has running",
                    lost_count);
    if (heard->kernels.count == 0 &&
        (heard->has_launched || (heard->has_queued && heard->copies.count == 0)))
        return FAIL(WW_ERROR_DEVICE, "queued work left no record: another profiler has taken CUPTI "
                                     "over, or CUPTI is too old for this GPU");
    return WW_OK;
}

ww_status tracer_collect(tracer *trace, traced_work *work)
{
    WW_TRY(cupti_flush());
    tally heard = take_tally(trace);
    ww_status status = check_whole(&heard);
    *work = (traced_work){add_up(&heard.kernels), add_up(&heard.copies), heard.has_many_devices};
    tally_free(heard);
    return status;
}
