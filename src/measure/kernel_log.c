/* CUPTI's records of one sample's kernels, and the time that they give. */
#include "measure/kernel_log.h"

void kernel_log_add(void *context, const activity *record)
{
    kernel_log *log = context;
    if (record->kind != ACTIVITY_KERNEL)
        return;
    logged_kernel kept = {record->correlation, record->context, record->start_ns, record->end_ns};
    pthread_mutex_lock(&log->lock);
    log->has_lost_any |= LIST_PUSH(&log->kernels, kept) != WW_OK;
    pthread_mutex_unlock(&log->lock);
}

/* The earliest, since before 13.1 Update 1 a graph's kernels can have a wrong correlation. */
static const logged_kernel *find_gate(const kernel_log *log, uint32_t correlation)
{
    const logged_kernel *gate = NULL;
    FOR_EACH (const logged_kernel, each, log->kernels)
        if (each->correlation == correlation && (!gate || each->start_ns < gate->start_ns))
            gate = each;
    return gate;
}

static ww_status time_after(const kernel_log *log, const logged_kernel *gate, uint64_t kernel_count,
                            double *elapsed_ns)
{
    uint64_t start_ns = UINT64_MAX;
    uint64_t end_ns = 0;
    uint64_t sum_ns = 0;
    uint64_t recorded_count = 0;
    for (size_t i = 0; gate && i < log->kernels.count; i++) {
        const logged_kernel *each = &log->kernels.items[i];
        if (each->context != gate->context)
            continue;
        if (!activity_times_are_valid(each->start_ns, each->end_ns))
            return FAIL(WW_ERROR_DEVICE, "CUPTI gave a kernel no time, as it does for one that "
                                         "another thread has running");
        if (each->start_ns > gate->start_ns) {
            start_ns = smaller(start_ns, each->start_ns);
            end_ns = larger(end_ns, each->end_ns);
            sum_ns += each->end_ns - each->start_ns;
            recorded_count++;
        }
    }
    if (end_ns <= start_ns)
        return FAIL(WW_ERROR_DEVICE, "CUPTI recorded no kernel for the timed work");
    if (recorded_count < kernel_count)
        return FAIL(WW_ERROR_DEVICE, "CUPTI recorded only %llu of the job's %llu kernels",
                    (unsigned long long)recorded_count, (unsigned long long)kernel_count);
    *elapsed_ns = (double)(kernel_count > 1 ? sum_ns : end_ns - start_ns);
    return WW_OK;
}

ww_status kernel_log_time(kernel_log *log, uint32_t gate_correlation, uint64_t kernel_count,
                          double *elapsed_ns)
{
    pthread_mutex_lock(&log->lock);
    ww_status status = log->has_lost_any ? FAIL_MEMORY()
                                         : time_after(log, find_gate(log, gate_correlation),
                                                      kernel_count, elapsed_ns);
    log->kernels.count = 0;
    log->has_lost_any = false;
    pthread_mutex_unlock(&log->lock);
    return status;
}

void kernel_log_free(kernel_log *log)
{
    free(log->kernels.items);
}
