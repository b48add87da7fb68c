/* What the whole process does on its GPUs, by CUPTI: which contexts it uses, and for how long. */
#pragma once

#include "nvidia/contexts.h"

typedef struct tracer tracer;

typedef struct busy_time {
    size_t count;
    double busy_ns; /* during which at least one ran */
    double sum_ns;
} busy_time;

typedef struct traced_work {
    busy_time kernels;
    busy_time copies; /* and memsets */
    bool has_many_devices;
} traced_work;

/* Takes CUPTI, and notes the contexts that are given work while cupti_watch_calls() is on. The
 * caller frees *created, which gives CUPTI back. */
ww_status tracer_create(int driver_version, tracer **created);
void tracer_free(tracer *trace);

/* Those of the noted contexts that still exist. */
ww_status tracer_contexts(tracer *trace, context_set *contexts);

/* Starts recording. The GPUs must be idle, here and below. */
ww_status tracer_record(tracer *trace);

/* The work since the last time. Fails if any of it went unrecorded. */
ww_status tracer_collect(tracer *trace, traced_work *work);
