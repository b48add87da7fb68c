/* The Device type. */
#ifndef PYTHON_DEVICE_H
#define PYTHON_DEVICE_H

#include "core.h"

/* There is one for each device, and it lives as long as the process. */
typedef struct device_object {
    PyObject ob_base;
    ww_device *handle;
    int index;
    bool is_gpu;
    bool is_inherited; /* a GPU that was opened before a fork, which the child cannot use */
    PyObject *label;   /* "cpu" or "cuda:N" */
    struct device_object *next;
} device_object;

/* A borrowed reference, for a Device, a name, or for None or NULL the default device. */
device_object *device_from_object(PyObject *object);

/* Fails for a device that this process cannot use. */
int device_check(const device_object *device);

#endif
