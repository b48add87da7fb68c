/* Elementwise operations on Arrays and numbers. */
#pragma once

#include "array.h"

typedef struct operation_object operation_object;

/* Gives a new Array, or with a `target` assigns to that and gives it. An operand of a type that it
 * does not know gives NotImplemented. */
PyObject *operation_apply(operation_object *self, PyObject *const *operands, array_object *target);
