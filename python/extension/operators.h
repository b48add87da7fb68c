/* Python's operators on an Array. They are slots in C, since a loop of them is bound by their cost.
 */
#pragma once

#include "core.h"

/* The slot, and the name of the operation. */
#define BINARY_OPERATORS(X)                                                                        \
    X(add, add)                                                                                    \
    X(subtract, subtract)                                                                          \
    X(multiply, multiply)                                                                          \
    X(true_divide, divide)                                                                         \
    X(floor_divide, floor_divide)                                                                  \
    X(remainder, remainder)                                                                        \
    X(and, bitwise_and)                                                                            \
    X(or, bitwise_or)                                                                              \
    X(xor, bitwise_xor)                                                                            \
    X(lshift, left_shift)                                                                          \
    X(rshift, right_shift)
#define UNARY_OPERATORS(X)                                                                         \
    X(negative, negative) X(positive, positive) X(absolute, absolute) X(invert, invert)

#define DECLARE_BINARY(slot, name)                                                                 \
    PyObject *operator_##name(PyObject *left, PyObject *right);                                    \
    PyObject *operator_##name##_in_place(PyObject *left, PyObject *right);
#define DECLARE_UNARY(slot, name) PyObject *operator_##name(PyObject *operand);
BINARY_OPERATORS(DECLARE_BINARY)
UNARY_OPERATORS(DECLARE_UNARY)
PyObject *operator_compare(PyObject *left, PyObject *right, int comparison);

#define BINARY_SLOTS(slot, name)                                                                   \
    {Py_nb_##slot, operator_##name}, {Py_nb_inplace_##slot, operator_##name##_in_place},
#define UNARY_SLOT(slot, name) {Py_nb_##slot, operator_##name},
#define OPERATOR_SLOTS                                                                             \
    BINARY_OPERATORS(BINARY_SLOTS) UNARY_OPERATORS(UNARY_SLOT)                                     \
    {                                                                                              \
        Py_tp_richcompare, operator_compare                                                        \
    }
