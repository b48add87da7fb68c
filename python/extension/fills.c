/* Filling and copying arrays on their device. */
#include "operands.h"
#include "repetition.h"

/* Raises for a failed status, and ends the use of the array. */
static PyObject *finish(array_object *array, ww_status status)
{
    core_check(status);
    return array_end_use(array, false) < 0 ? NULL : Py_NewRef(Py_None);
}

/* A converter for PyArg_ParseTuple(). */
static int convert_number(PyObject *object, ww_argument *value)
{
    operand item;
    if (number_convert("value", object, &item) < 0)
        return 0;
    *value = item.value;
    return 1;
}

static PyObject *fill(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *array;
    ww_argument value;
    if (!PyArg_ParseTuple(arguments, "O!O&", array_type, &array, convert_number, &value) ||
        array_begin_use(array) < 0)
        return NULL;
    return finish(array, WITHOUT_GIL(ww_array_fill(array_handle(array), value)));
}

static PyObject *sequence(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *array;
    ww_argument start, step;
    if (!PyArg_ParseTuple(arguments, "O!O&O&", array_type, &array, convert_number, &start,
                          convert_number, &step) ||
        array_begin_use(array) < 0)
        return NULL;
    return finish(array, WITHOUT_GIL(ww_array_sequence(array_handle(array), start, step)));
}

static PyObject *linspace(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *array;
    double first, last;
    if (!PyArg_ParseTuple(arguments, "O!dd", array_type, &array, &first, &last) ||
        array_begin_use(array) < 0)
        return NULL;
    return finish(array, WITHOUT_GIL(ww_array_linspace(array_handle(array), first, last)));
}

static PyObject *uniform(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *array;
    ww_argument low, high;
    unsigned long long seed;
    if (!PyArg_ParseTuple(arguments, "O!O&O&K", array_type, &array, convert_number, &low,
                          convert_number, &high, &seed) ||
        array_begin_use(array) < 0)
        return NULL;
    return finish(array, WITHOUT_GIL(ww_array_uniform(array_handle(array), low, high, seed)));
}

static PyObject *normal(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *array;
    double mean, deviation;
    unsigned long long seed;
    if (!PyArg_ParseTuple(arguments, "O!ddK", array_type, &array, &mean, &deviation, &seed) ||
        array_begin_use(array) < 0)
        return NULL;
    return finish(array, WITHOUT_GIL(ww_array_normal(array_handle(array), mean, deviation, seed)));
}

static PyObject *copy(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *target, *source;
    if (!PyArg_ParseTuple(arguments, "O!O!", array_type, &target, array_type, &source) ||
        array_store(source) < 0 || array_begin_reading(source) < 0)
        return NULL;
    repetition_pass_on(source->root->contents, target->root->contents);
    if (array_begin_use(target) == 0)
        Py_XDECREF(
            finish(target, WITHOUT_GIL(ww_array_copy(array_handle(target), array_handle(source)))));
    return finish(source, WW_OK);
}

PyMethodDef fills_functions[] = {
    {"fill", fill, METH_VARARGS, NULL},
    {"sequence", sequence, METH_VARARGS, NULL},
    {"linspace", linspace, METH_VARARGS, NULL},
    {"uniform", uniform, METH_VARARGS, NULL},
    {"normal", normal, METH_VARARGS, NULL},
    {"copy", copy, METH_VARARGS, NULL},
    {0},
};
