/* Bringing arrays in host memory to a device for one launch, and back. */
#pragma once

#include "runtime/runtime.h"

/* Bytes just before or after a stand-in, in which a stray write shows. Zeroed is no zone. */
typedef struct guard_zone {
    char *place; /* as the kernel sees it */
    char *view;  /* as the host does: the same, or else pinned memory for a copy */
    size_t size_bytes;
} guard_zone;

/* A pointer parameter that was given an array in host memory. */
typedef struct host_use {
    const ww_array *array;
    const parameter *wanted;
    bool may_be_mapped; /* the kernel could use it across the link, were it tiny */
    /* Set by host_visit_launch(). */
    char *stand_in; /* NULL where the array is used in place */
    bool is_mapped;
    /* The first of an overlapping run owns these. */
    pool_block pooled;
    guard_zone guards[2];
} host_use;

typedef struct host_visit {
    bool is_guarded;
    size_t count;
    host_use uses[MOST_PARAMETERS];
} host_visit;

/* A visit is guarded unless the code is known to keep to its arrays. Then even the CPU works on
 * copies, and an overrun fails the launch. */
void host_visit_begin(host_visit *visit, bool is_guarded);

/* Refuses a use that the array's ww_transfer forbids, wherever it lies. `name` is for messages. */
ww_status array_check_use(const ww_array *array, const parameter *wanted, const char *name);

/* Does nothing for an array on the device. */
void host_visit_add(host_visit *visit, const ww_array *array, const parameter *wanted,
                    bool may_be_mapped);

/* Launches. If the visit has arrays, it first brings them in and puts their addresses among the
 * parameters, and afterwards waits and, unless the launch failed, copies them back. */
ww_status host_visit_launch(host_visit *visit, ww_kernel *kernel, const launch_shape *shape,
                            unsigned char *packed, const ww_stream *stream);
