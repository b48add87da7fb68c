/* The operators, each as its operation of warpwatch._operations. */
#include "operators.h"

#include "operation.h"

/* As in `[0] * x.argmax()`, which is the list's own operator. */
static bool repeats(PyObject *sequence, PyObject *count)
{
    if (!PyList_CheckExact(sequence) && !PyTuple_CheckExact(sequence))
        return false;
    const array_object *array = (array_object *)count;
    return array->is_scalar && type_descriptions[array->layout.type].kind <= KIND_UINT;
}

static PyObject *apply_named(PyObject **operation, const char *name, PyObject *left,
                             PyObject *right, PyObject *target)
{
    if (right && (repeats(left, right) || repeats(right, left)) && strcmp(name, "multiply") == 0)
        Py_RETURN_NOTIMPLEMENTED;
    if (!core_import_once(operation, "warpwatch._operations", name))
        return NULL;
    return operation_apply((operation_object *)*operation, (PyObject *[]){left, right},
                           (array_object *)target);
}

#define DEFINE_BINARY(slot, name)                                                                  \
    static PyObject *name##_operation;                                                             \
    PyObject *operator_##name(PyObject *left, PyObject *right)                                     \
    {                                                                                              \
        return apply_named(&name##_operation, #name, left, right, NULL);                           \
    }                                                                                              \
    PyObject *operator_##name##_in_place(PyObject *left, PyObject *right)                          \
    {                                                                                              \
        PyObject *target = ((array_object *)left)->is_scalar ? NULL : left;                        \
        return apply_named(&name##_operation, #name, left, right, target);                         \
    }
BINARY_OPERATORS(DEFINE_BINARY)

/* NOLINTBEGIN(bugprone-macro-parentheses): it defines a function. */
#define DEFINE_UNARY(slot, name)                                                                   \
    PyObject *operator_##name(PyObject *operand)                                                   \
    {                                                                                              \
        static PyObject *operation;                                                                \
        return apply_named(&operation, #name, operand, NULL, NULL);                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
UNARY_OPERATORS(DEFINE_UNARY)

PyObject *operator_compare(PyObject *left, PyObject *right, int comparison)
{
    static const char *const names[] = {
        [Py_LT] = "less",      [Py_LE] = "less_equal", [Py_EQ] = "equal",
        [Py_NE] = "not_equal", [Py_GT] = "greater",    [Py_GE] = "greater_equal"};
    static PyObject *operations[COUNT_OF(names)];
    return apply_named(&operations[comparison], names[comparison], left, right, NULL);
}
