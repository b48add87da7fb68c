/* A record, as the pass in the order of time meets it. */
#pragma once

#include <stdint.h>

/* The first five are the span kinds. events.sql has the same numbers. */
typedef enum event_kind {
    EVENT_STARTUP,
    EVENT_LOADING,
    EVENT_PROFILER,
    EVENT_PAUSED,
    EVENT_EXIT,
    EVENT_KERNEL,
    EVENT_GRAPH_KERNEL,
    EVENT_HOST_COPY,
    EVENT_DEVICE_COPY,
    EVENT_COPY_CALL,
    EVENT_ALLOCATE,
    EVENT_FREE,
    EVENT_POOL,
    EVENT_COMPILED_LOAD,
    EVENT_WAIT,
    EVENT_KINDS
} event_kind;

/* What a copy to or from the host is for. */
typedef enum copy_purpose {
    COPY_OF_DATA,
    COPY_OF_PAGEABLE_DATA,
    COPY_OF_RESULT,        /* a few values, to the host */
    COPY_OF_AWAITED_RESULT /* the same into pageable memory, for which its call waits */
} copy_purpose;

typedef struct event {
    event_kind kind;
    int64_t start_ns;
    int64_t end_ns;
    int64_t process;
    int64_t detail; /* a kernel's name, or a copy_purpose */
    int64_t correlation;
    int64_t site; /* 0 for none */
} event;
