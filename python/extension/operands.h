/* The values of one call of a kernel, a map or a reduction, as C takes them. */
#pragma once

#include "array.h"

typedef enum operand_kind {
    OPERAND_NUMBER,
    OPERAND_PYTHON_FLOAT, /* a number that has no width of its own */
    OPERAND_BYTES,        /* a struct by value */
    OPERAND_NULL,         /* None, which is also its `record` */
    OPERAND_HOST_ARRAY,
    OPERAND_DEVICE_ARRAY
} operand_kind;

typedef struct operand {
    const char *name;
    operand_kind kind;
    ww_type type;
    ww_argument value;
    PyObject *held;   /* the Array or the bytes, or NULL */
    PyObject *record; /* borrowed: the dtype of structs or complex numbers, or NULL */
    /* For arrays. */
    ww_array *array; /* set by operands_bind() */
    ww_transfer transfer;
    Py_buffer view; /* buf, len, readonly, ndim and shape, also where `obj` is NULL */
} operand;

typedef struct operand_list {
    device_object *device; /* set by operands_bind() */
    size_t count;
    void *extra; /* room for the caller's own array */
    operand items[];
} operand_list;

static inline bool operand_is_array(const operand *item)
{
    return item->kind == OPERAND_HOST_ARRAY || item->kind == OPERAND_DEVICE_ARRAY;
}

/* An empty list, with `extra_bytes` of `extra` for each operand. */
operand_list *operands_create(size_t capacity, size_t extra_bytes);

/* The same in the caller's own memory, which saves a launch two calls. It is aligned as a list is.
 */
static inline size_t operands_bytes(size_t capacity, size_t extra_bytes)
{
    return sizeof(operand_list) + capacity * (sizeof(operand) + extra_bytes);
}

static inline operand_list *operands_place(void *memory, size_t capacity)
{
    operand_list *list = memory;
    *list = (operand_list){.extra = list->items + capacity};
    return list;
}

/* `name` and `object` must outlive the list. An array that does not tell its device is taken to
 * be on `device`, which may be NULL for the default. */
int operands_add(operand_list *list, const char *name, PyObject *object, device_object *device);

/* Makes the arrays ready for work on a device. */
int operands_bind(operand_list *list, device_object *device);

/* Accepts NULL. It keeps an exception that is set, and then fails. */
int operands_free(operand_list *list, bool has_waited);

/* The same for a list that was placed. */
int operands_release(operand_list *list, bool has_waited);

/* Converts a Python int or float, or anything with __index__ or __float__. */
int number_convert(const char *name, PyObject *object, operand *item);
