/* What the rest of warpwatch asks of NVIDIA's libraries without their headers. In a build without
 * CUDA, absent.c answers. */
#ifndef NVIDIA_NVIDIA_H
#define NVIDIA_NVIDIA_H

#include "nvidia/library.h"

#include <stdint.h>

void driver_report(library_report *report);
void nvrtc_report(int driver_version, int architecture, library_report *report);
void cupti_report(int driver_version, library_report *report);

typedef struct kernel_record {
    const char *name;
    uint64_t start_ns;
    uint64_t end_ns;
} kernel_record;

typedef void (*kernel_record_handler)(void *context, const kernel_record *record);

/* Starts recording every kernel in the process. Fails if CUPTI is missing or has another user.
 * The handler may run on any thread, but never on two at once. */
ww_status cupti_start(int driver_version, kernel_record_handler handler, void *context);

/* Delivers the records of all finished kernels. */
ww_status cupti_flush(void);
void cupti_stop(void);

#endif
