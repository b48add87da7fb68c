/* The Array type, whose Python subclass adds the conveniences. */
#pragma once

#include "value.h"

enum { TYPE_COUNT = WW_TYPE_FLOAT64 + 1 };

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

typedef struct array_layout {
    ww_type type;
    PyObject *record; /* the dtype of structs or complex numbers, which are WW_TYPE_BYTES in C */
    Py_ssize_t item_bytes;
    int dimensions;
    Py_ssize_t shape[MOST_DIMENSIONS];
} array_layout;

typedef struct array_object {
    PyObject ob_base;
    device_object *device;
    array_layout layout;
    bool is_read_only;
    bool is_scalar; /* where NumPy gives one, which an operator such as += never changes */
    struct array_object *root; /* itself, or else what it is a view of, which it keeps alive */
    /* A view has strides unless it is contiguous, in C order. Its slice spans its elements. */
    Py_ssize_t offset; /* in the root, in elements as the strides are */
    ww_array *slice;
    Py_ssize_t *strides;
    /* The rest is used in a root alone. Its value is stored while it has views or is shared. */
    graph_value *contents;
    int view_count;
    PyObject *owner;   /* keeps another library's memory alive */
    PyObject *streams; /* gives the other streams that may use the memory now, from a GPU's index */
    bool is_exported;
    bool was_queued; /* on the GPU, and nothing waited for it */
    int users;       /* calls in progress */
} array_object;

extern PyTypeObject *array_type;

/* Takes the handle, also on failure. */
array_object *array_create(device_object *device, ww_array *handle, const array_layout *layout);

/* One with no elements yet. */
array_object *array_allocate(device_object *device, const Py_ssize_t *shape, int dimensions);

/* Takes the value, also on failure, and fails for NULL. */
array_object *array_from_value(graph_value *contents, const Py_ssize_t *shape, int dimensions);

/* An Array in another library's memory. `streams` may be None. */
array_object *array_borrow(device_object *device, void *pointer, const array_layout *layout,
                           PyObject *owner, PyObject *streams, bool is_read_only);

PyObject *shape_to_tuple(const Py_ssize_t *shape, int dimensions);

/* Computes the elements if they are pending. */
int array_store(array_object *array);

/* Of one that is stored and contiguous. */
static inline ww_array *array_handle(const array_object *array)
{
    return array->root == array ? array->contents->memory : array->slice;
}

/* Of the first element of one that is stored. */
void *array_pointer(const array_object *array);

/* Whether another library can reach its memory. */
static inline bool array_is_shared(const array_object *array)
{
    return array->root->owner || array->root->is_exported;
}

/* All work on an array lies between a beginning and the end, which order it with other libraries'
 * streams and bar resizing. A use may write, so what still reads the array is computed first. The
 * end keeps an exception that is set, and then fails. */
int array_begin_reading(array_object *array);
int array_begin_use(array_object *array);
int array_end_use(array_object *array, bool has_waited);

/* Of its elements, when it is broadcast to a shape that suits it. */
void array_find_places(const array_object *array, const Py_ssize_t *shape, int dimensions,
                       element_places *places);

/* A new reference to the value of those elements. Where the array is shared, whatever is made from
 * it must be computed before the reading ends. */
graph_value *array_value(array_object *array, const Py_ssize_t *shape, int dimensions);

/* Of views.c. */
void array_read_strides(const array_object *array, Py_ssize_t *strides);

/* The offset counts in the root. */
array_object *array_create_view(array_object *array, const array_layout *layout, Py_ssize_t offset,
                                const Py_ssize_t *strides, bool is_read_only);
int read_stride_tuple(PyObject *tuple, int dimensions, Py_ssize_t *strides);

/* As array_borrow(), which it is for NULL strides. With strides, in elements, the array must have
 * some elements, and they must be real numbers. */
array_object *array_borrow_strided(device_object *device, char *pointer, const array_layout *layout,
                                   const Py_ssize_t *strides, PyObject *owner, PyObject *streams,
                                   bool is_read_only);
PyObject *array_view(array_object *self, PyObject *arguments);
PyObject *array_strides(array_object *self, void *closure);

/* Of indexing.c: the view by a tuple of ints, slices, None and an ellipsis; None for other keys. */
PyObject *array_index(array_object *self, PyObject *keys);

int read_shape(PyObject *tuple, array_layout *layout);
size_t count_of(const array_layout *layout);

/* Keeps `owner` alive until the work queued so far has ended. It takes the reference. */
void lifetime_hold(device_object *device, PyObject *owner);

/* Lets go of what lifetime_hold() was given, where the work has ended. It never waits. */
void lifetime_collect(device_object *device);

/* Waits for all work, and lets go of all that was kept for it. */
int lifetime_synchronize(device_object *device);

/* Frees an exported array once no stream can be using it. */
void lifetime_retire(graph_value *exported);

/* Whether the address is in memory from warpwatch.pinned(). */
bool pinned_contains(const void *address);

/* Notes that host memory goes to the device, and warns once if it does so for nothing. */
int upload_note(const char *name, const void *data, size_t size_bytes);
