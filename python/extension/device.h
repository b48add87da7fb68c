/* The Device type. */
#pragma once

#include "core.h"

/* Memory that queued work may still use. Only lifetime.c looks inside. */
typedef struct held_memory {
    PyObject *unmarked; /* a list of owners that no event covers yet, or NULL */
    struct held_batch *oldest, *newest, *spare;
    struct retired_array *retired;
    size_t retired_count;
    size_t retired_bytes;
} held_memory;

/* The values that are yet to be computed. */
typedef struct pending_values {
    struct graph_value *oldest, *newest;
    size_t count;
    size_t held_bytes; /* of stored values that only they keep alive */
    uint32_t cut_label;
} pending_values;

/* There is one for each device, and it lives as long as the process. */
typedef struct device_object {
    PyObject ob_base;
    ww_device *handle;
    int index;
    bool is_gpu;
    bool is_inherited; /* a GPU that was opened before a fork, which the child cannot use */
    PyObject *label;   /* "cpu" or "cuda:N" */
    held_memory held;
    pending_values pending;
    struct device_object *next;
} device_object;

/* A borrowed reference, for a Device, a name, or for None or NULL the default device. */
device_object *device_from_object(PyObject *object);

/* The same for "cpu", or for "cuda:N". */
device_object *device_from_index(bool is_gpu, int index);

/* The first of all that are open. */
device_object *device_first(void);

/* Fails for a device that this process cannot use. */
int device_check(const device_object *device);
