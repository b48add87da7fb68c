/* The Array type, whose Python subclass adds the conveniences. */
#pragma once

#include "device.h"

enum { MOST_DIMENSIONS = 32, TYPE_COUNT = WW_TYPE_FLOAT64 + 1 };

/* DLPack's codes for kinds of number. */
typedef enum number_kind {
    KIND_INT = 0,
    KIND_UINT = 1,
    KIND_FLOAT = 2,
    KIND_BFLOAT = 4,
    KIND_COMPLEX = 5,
    KIND_BOOL = 6
} number_kind;

typedef struct type_description {
    number_kind kind;
    Py_ssize_t size_bytes;
} type_description;

extern const type_description type_descriptions[TYPE_COUNT];

/* WW_TYPE_BYTES if there is no such type. */
ww_type type_find(number_kind kind, Py_ssize_t size_bytes);

/* Elements are always contiguous, in C order. */
typedef struct array_layout {
    ww_type type;
    PyObject *record; /* the dtype of structs or complex numbers, which are WW_TYPE_BYTES in C */
    Py_ssize_t item_bytes;
    int dimensions;
    Py_ssize_t shape[MOST_DIMENSIONS];
} array_layout;

typedef struct array_object {
    PyObject ob_base;
    ww_array *handle;
    device_object *device;
    array_layout layout;
    bool is_read_only;
    struct array_object *root; /* itself, or else what it is a view of, which it keeps alive */
    /* The rest is used in a root alone. */
    PyObject *owner;   /* keeps another library's memory alive */
    PyObject *streams; /* gives the other streams that may use the memory now, from a GPU's index */
    bool is_exported;
    bool was_queued; /* on the GPU, and nothing waited for it */
    int users;       /* calls in progress */
} array_object;

extern PyTypeObject *array_type;

/* Takes the handle, also on failure. */
array_object *array_create(device_object *device, ww_array *handle, const array_layout *layout);

/* An Array in another library's memory. `streams` may be None. */
array_object *array_borrow(device_object *device, void *pointer, const array_layout *layout,
                           PyObject *owner, PyObject *streams, bool is_read_only);

PyObject *shape_to_tuple(const Py_ssize_t *shape, int dimensions);

/* All work on an array lies between these two, which order it with other libraries' streams and
 * bar resizing. The second keeps an exception that is set, and then fails. */
int array_begin_use(array_object *array);
int array_end_use(array_object *array, bool has_waited);

/* Keeps `owner` alive until the work queued so far has ended. It takes the reference. */
void lifetime_hold(device_object *device, PyObject *owner);

/* Lets go of what lifetime_hold() was given, where the work has ended. It never waits. */
void lifetime_collect(device_object *device);

/* Waits for all work, and lets go of all that was kept for it. */
int lifetime_synchronize(device_object *device);

/* Frees an exported array once no stream can be using it. */
void lifetime_retire(device_object *device, ww_array *handle, size_t size_bytes);

/* Whether the address is in memory from warpwatch.pinned(). */
bool pinned_contains(const void *address);

/* Notes that host memory goes to the device, and warns once if it does so for nothing. */
int upload_note(const char *name, const void *data, size_t size_bytes);
