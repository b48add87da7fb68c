/* Timing this process's kernels and copies with CUPTI. In a build without its header,
 * cupti_absent.c answers. */
#pragma once

#include "nvidia/cupti_records.h"
#include "nvidia/library.h"

void cupti_report(int driver_version, library_report *report);

typedef enum context_event {
    CONTEXT_LAUNCHED, /* a kernel was queued in it */
    CONTEXT_GRAPHED,  /* a graph was */
    CONTEXT_QUEUED,   /* a copy or a memset was */
    CONTEXT_ENDING
} context_event;

/* The handlers may run on any thread, but never on two at once. */
typedef struct cupti_listener {
    void (*on_record)(void *context, const activity *record);
    void (*on_context)(void *context, context_event event, void *handle); /* may be NULL */
    void *context;
} cupti_listener;

/* Takes CUPTI, but records nothing yet. Fails if CUPTI is missing or has another user. On success
 * the caller calls cupti_stop(). */
ww_status cupti_start(int driver_version, cupti_listener listener);
void cupti_stop(void);

/* Whether the listener hears of queued work, which slows every call of the driver. */
ww_status cupti_watch_calls(bool is_on);

/* The correlation in the record of this thread's latest launch while calls were watched. */
uint32_t cupti_latest_launch(void);

/* "", or a line on why the watched calls' records may be incomplete. CUPTI sees the turns of a
 * graph's loop only if it was attached when the graph was made. */
const char *cupti_caveat(void);

/* From now on, records every kernel in the process, or every copy and memset. */
ww_status cupti_record_kernels(void);
ww_status cupti_record_copies(void);

/* Delivers every record. Those of unfinished work have times of zero. */
ww_status cupti_flush(void);

/* The records that were dropped since cupti_start(). */
size_t cupti_dropped_count(void);
