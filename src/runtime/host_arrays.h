/* Bringing arrays in host memory to a device for one launch, and back. */
#ifndef RUNTIME_HOST_ARRAYS_H
#define RUNTIME_HOST_ARRAYS_H

#include "runtime/runtime.h"

/* A pointer parameter that was given an array in host memory. */
typedef struct host_use {
    const ww_array *array;
    const parameter *wanted;
    bool may_be_mapped; /* the kernel could use it across the link, were it tiny */
    /* Set by host_visit_launch(). */
    char *stand_in; /* NULL where the array is used in place */
    bool is_mapped;
    size_t pooled_bytes; /* of the memory at `pooled`, which the first of an overlapping run owns */
    void *pooled;
} host_use;

/* Start with `count` 0. */
typedef struct host_visit {
    size_t count;
    host_use uses[MOST_PARAMETERS];
} host_visit;

/* Refuses a use that the array's ww_transfer forbids, wherever it lies. `name` is for messages. */
ww_status array_check_use(const ww_array *array, const parameter *wanted, const char *name);

/* Does nothing for an array on the device. */
void host_visit_add(host_visit *visit, const ww_array *array, const parameter *wanted,
                    bool may_be_mapped);

/* Launches. If the visit has arrays, it first brings them in and puts their addresses among the
 * parameters, and afterwards waits and copies them back. */
ww_status host_visit_launch(host_visit *visit, ww_kernel *kernel, const launch_shape *shape,
                            unsigned char *packed, const ww_stream *stream);

#endif
