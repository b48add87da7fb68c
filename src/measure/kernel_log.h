/* CUPTI's records of one sample's kernels, and the time that they give. */
#pragma once

#include "base/list.h"
#include "nvidia/cupti_records.h"

#include <pthread.h>

typedef struct logged_kernel {
    uint32_t correlation;
    uint32_t context;
    uint64_t start_ns;
    uint64_t end_ns;
} logged_kernel;

typedef struct kernel_log {
    pthread_mutex_t lock;
    LIST(logged_kernel) kernels;
    bool has_lost_any;
} kernel_log;

#define KERNEL_LOG_EMPTY ((kernel_log){.lock = PTHREAD_MUTEX_INITIALIZER})

/* A listener of CUPTI, whose context is the log. Any thread may call it. */
void kernel_log_add(void *context, const activity *record);

/* Empties the log, and gives the time of the kernels that followed the gate in its context: their
 * sum if `kernel_count` is over 1, and else their span. Fails if any of them went untimed. */
ww_status kernel_log_time(kernel_log *log, uint32_t gate_correlation, uint64_t kernel_count,
                          double *elapsed_ns);

void kernel_log_free(kernel_log *log);
