/* A call of a function that takes code and named operands, such as map(). */
#pragma once

#include "operands.h"

typedef struct vector_call {
    /* The caller sets these, and zeroes the rest. Other keywords are operands. */
    bool takes_operation; /* op= and identity= */
    bool takes_exclusive;
    bool takes_descending;

    const char *code;
    const char *operation;
    PyObject *identity; /* owns the text of one that was a number */
    ww_reduction reduction;
    ww_scan_kind kind;
    ww_order order;
    ww_vector_options options;
    device_object *device;
    operand_list *list; /* its `extra` holds the ww_operands */
    const operand *first_array;
} vector_call;

/* The object owns the text. `name` is for messages. */
int vector_read_text(const char *name, PyObject *object, const char **text);

/* `operation` is an `op` given by position, or NULL. vector_finish() follows, also on failure. */
int vector_prepare(vector_call *call, PyObject *code, PyObject *operation, PyObject *keywords);

/* An Array of the operands' shape, or else flat. It takes the handle, also on failure. */
PyObject *vector_result(const vector_call *call, ww_array *handle, bool keeps_shape);

/* A tuple of two flat ones, likewise. */
PyObject *vector_pair(const vector_call *call, ww_array *keys, ww_array *results);

/* Frees what the call holds, and passes on `result`, which may be NULL. */
PyObject *vector_finish(vector_call *call, PyObject *result, bool has_waited);
