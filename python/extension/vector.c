/* Reading the calls of functions that take code, and map() and reduce(). */
#include "vector.h"

static const char *const reduction_names[WW_REDUCE_CUSTOM] = {
    [WW_REDUCE_SUM] = "sum",       [WW_REDUCE_MIN] = "min",       [WW_REDUCE_MAX] = "max",
    [WW_REDUCE_ARGMIN] = "argmin", [WW_REDUCE_ARGMAX] = "argmax",
};

int vector_read_text(const char *name, PyObject *object, const char **text)
{
    Py_ssize_t size_bytes;
    if (!PyUnicode_Check(object))
        return core_refuse("`%s` must be a string, not %R", name, object);
    *text = PyUnicode_AsUTF8AndSize(object, &size_bytes);
    if (!*text)
        return -1;
    return strlen(*text) == (size_t)size_bytes ? 0 : core_refuse("`%s` holds a zero byte", name);
}

/* A number becomes C text, which the call then owns. */
static int read_identity(PyObject *object, vector_call *call)
{
    static PyObject *literal;
    if (object == Py_None)
        return 0;
    if (PyUnicode_Check(object))
        return vector_read_text("identity", object, &call->options.identity);
    if (core_import_once(&literal, "warpwatch._operands", "identity_literal"))
        call->identity = PyObject_CallFunctionObjArgs(literal, object, NULL);
    return call->identity ? vector_read_text("identity", call->identity, &call->options.identity)
                          : -1;
}

static int read_keyword(vector_call *call, const char *name, PyObject *value)
{
    if (strcmp(name, "device") == 0)
        return 0;
    if (strcmp(name, "preamble") == 0)
        return value == Py_None ? 0 : vector_read_text(name, value, &call->options.preamble);
    if (strcmp(name, "fast_math") == 0) {
        call->options.fast_math = PyObject_IsTrue(value);
        return call->options.fast_math < 0 ? -1 : 0;
    }
    if (call->takes_operation && strcmp(name, "identity") == 0)
        return read_identity(value, call);
    if (call->takes_operation && strcmp(name, "op") == 0)
        return call->operation ? core_refuse("`op` is given twice")
                               : vector_read_text(name, value, &call->operation);
    if (call->takes_exclusive && strcmp(name, "exclusive") == 0) {
        int truth = PyObject_IsTrue(value);
        call->kind = truth > 0 ? WW_SCAN_EXCLUSIVE : WW_SCAN_INCLUSIVE;
        return truth < 0 ? -1 : 0;
    }
    if (call->takes_descending && strcmp(name, "descending") == 0) {
        int truth = PyObject_IsTrue(value);
        call->order = truth > 0 ? WW_ORDER_DESCENDING : WW_ORDER_ASCENDING;
        return truth < 0 ? -1 : 0;
    }
    return operands_add(call->list, name, value, call->device);
}

static int refuse_shapes(const operand *first, const operand *second)
{
    PyObject *one = shape_to_tuple(first->view.shape, first->view.ndim);
    PyObject *other = one ? shape_to_tuple(second->view.shape, second->view.ndim) : NULL;
    if (other)
        core_refuse("`%s` has the shape %R, but `%s` has %R; arrays must agree, and are not "
                    "broadcast",
                    second->name, other, first->name, one);
    Py_XDECREF(one);
    Py_XDECREF(other);
    return -1;
}

static int check_operand(vector_call *call, const operand *item)
{
    if (item->type == WW_TYPE_BYTES)
        return core_refuse("`%s` holds %S, but maps and reductions work on real numbers\n"
                           "  pass it to a Kernel",
                           item->name, item->record ? item->record : (PyObject *)&PyBytes_Type);
    if (!operand_is_array(item))
        return 0;
    if (item->view.ndim > MOST_DIMENSIONS)
        return core_refuse("`%s` has more than %d dimensions", item->name, MOST_DIMENSIONS);
    if (!call->device && item->kind == OPERAND_DEVICE_ARRAY)
        call->device = ((array_object *)item->held)->device;
    if (!call->first_array)
        call->first_array = item;
    const Py_buffer *first = &call->first_array->view;
    bool agrees = first->ndim == item->view.ndim;
    for (int axis = 0; agrees && axis < first->ndim; axis++)
        agrees = first->shape[axis] == item->view.shape[axis];
    return agrees ? 0 : refuse_shapes(call->first_array, item);
}

/* What the arrays' floats compute in, which for 16 bits is float32; float64 if there are none. */
static ww_type type_of_python_floats(const operand_list *list)
{
    ww_type widest = WW_TYPE_BYTES;
    for (const operand *item = list->items; item < list->items + list->count; item++)
        if (operand_is_array(item) && item->type > widest)
            widest = item->type;
    return widest < WW_TYPE_FLOAT16 || widest == WW_TYPE_FLOAT64 ? WW_TYPE_FLOAT64
                                                                 : WW_TYPE_FLOAT32;
}

static void write_operands(operand_list *list)
{
    ww_operand *operands = list->extra;
    ww_type float_type = type_of_python_floats(list);
    for (size_t i = 0; i < list->count; i++) {
        const operand *item = &list->items[i];
        ww_type type = item->kind == OPERAND_PYTHON_FLOAT ? float_type : item->type;
        operands[i] = operand_is_array(item) ? ww_vector(item->name, item->array)
                                             : ww_scalar(item->name, type, item->value);
    }
}

static int choose_reduction(vector_call *call)
{
    const char *operation = call->operation ? call->operation : reduction_names[WW_REDUCE_SUM];
    int reduction = WW_REDUCE_SUM;
    while (reduction < WW_REDUCE_CUSTOM && strcmp(operation, reduction_names[reduction]) != 0)
        reduction++;
    call->reduction = (ww_reduction)reduction;
    if (reduction == WW_REDUCE_CUSTOM)
        call->options.combine = operation;
    if (!call->options.combine == !call->options.identity)
        return 0;
    return core_refuse("`op` is \"%s\" %s `identity`\n  give %s alone, "
                       "or an expression and its identity: op=\"left * right\", identity=1",
                       operation, call->options.identity ? "with an" : "with no",
                       call->takes_exclusive ? "sum, min or max"
                                             : "sum, min, max, argmin or argmax");
}

int vector_prepare(vector_call *call, PyObject *code, PyObject *operation, PyObject *keywords)
{
    static PyObject *device_key;
    call->options.size = sizeof call->options;
    if (vector_read_text("code", code, &call->code) < 0 ||
        (operation && vector_read_text("op", operation, &call->operation) < 0))
        return -1;
    if (!device_key)
        device_key = PyUnicode_InternFromString("device");
    PyObject *device = keywords && device_key ? PyDict_GetItem(keywords, device_key) : NULL;
    if (device && device != Py_None)
        call->device = device_from_object(device);
    if (!PyErr_Occurred())
        call->list = operands_create(keywords ? PyDict_Size(keywords) : 0, sizeof(ww_operand));
    if (!call->list)
        return -1;
    PyObject *key, *value;
    for (Py_ssize_t position = 0; keywords && PyDict_Next(keywords, &position, &key, &value);) {
        const char *name = "";
        if (vector_read_text("a name", key, &name) < 0 || read_keyword(call, name, value) < 0)
            return -1;
    }
    for (size_t i = 0; i < call->list->count; i++)
        if (check_operand(call, &call->list->items[i]) < 0)
            return -1;
    if (!call->device)
        call->device = device_from_object(NULL);
    if (!call->device || operands_bind(call->list, call->device) < 0)
        return -1;
    write_operands(call->list);
    return call->takes_operation ? choose_reduction(call) : 0;
}

PyObject *vector_pair(const vector_call *call, ww_array *keys, ww_array *results)
{
    PyObject *first = vector_result(call, keys, false);
    if (!first) {
        ww_array_free(results);
        return NULL;
    }
    PyObject *second = vector_result(call, results, false);
    PyObject *pair = second ? PyTuple_Pack(2, first, second) : NULL;
    Py_DECREF(first);
    Py_XDECREF(second);
    return pair;
}

PyObject *vector_finish(vector_call *call, PyObject *result, bool has_waited)
{
    if (operands_free(call->list, has_waited) < 0)
        Py_CLEAR(result);
    Py_XDECREF(call->identity);
    return result;
}

PyObject *vector_result(const vector_call *call, ww_array *handle, bool keeps_shape)
{
    array_layout layout = {.type = ww_array_type(handle),
                           .dimensions = 1,
                           .shape = {(Py_ssize_t)ww_array_count(handle)}};
    layout.item_bytes = type_descriptions[layout.type].size_bytes;
    if (keeps_shape && call->first_array) {
        const Py_buffer *view = &call->first_array->view;
        layout.dimensions = view->ndim;
        for (int axis = 0; axis < view->ndim; axis++)
            layout.shape[axis] = view->shape[axis];
    }
    return (PyObject *)array_create(call->device, handle, &layout);
}

static PyObject *run_map(const vector_call *call)
{
    ww_array *result = NULL;
    ww_status status = WITHOUT_GIL(ww_map(call->device->handle, call->code, call->list->extra,
                                          call->list->count, &call->options, &result));
    if (status != WW_OK)
        return core_raise(status);
    if (!result)
        Py_RETURN_NONE;
    return vector_result(call, result, true);
}

static PyObject *map(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    PyObject *code, *result = NULL;
    if (!PyArg_UnpackTuple(arguments, "map", 1, 1, &code))
        return NULL;
    vector_call call = {0};
    if (vector_prepare(&call, code, NULL, keywords) == 0)
        result = run_map(&call);
    return vector_finish(&call, result, false);
}

static PyObject *to_numpy_scalar(ww_number number)
{
    static PyObject *scalar_types;
    if (!core_import_once(&scalar_types, "warpwatch._types", "SCALAR_TYPES"))
        return NULL;
    ww_type type = ww_number_type(number);
    PyObject *value;
    if (type >= WW_TYPE_FLOAT16)
        value = PyFloat_FromDouble(ww_number_float(number));
    else if (type == WW_TYPE_UINT64)
        value = PyLong_FromUnsignedLongLong(ww_number_uint(number));
    else
        value = PyLong_FromLongLong(ww_number_int(number));
    if (!value)
        return NULL;
    PyObject *scalar =
        PyObject_CallFunctionObjArgs(PyTuple_GetItem(scalar_types, type), value, NULL);
    Py_DECREF(value);
    return scalar;
}

static PyObject *run_reduce(const vector_call *call)
{
    ww_number number;
    ww_status status =
        WITHOUT_GIL(ww_reduce(call->device->handle, call->reduction, call->code, call->list->extra,
                              call->list->count, &call->options, &number));
    return status == WW_OK ? to_numpy_scalar(number) : core_raise(status);
}

static PyObject *reduce(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    PyObject *code, *operation = NULL, *result = NULL;
    if (!PyArg_UnpackTuple(arguments, "reduce", 1, 2, &code, &operation))
        return NULL;
    vector_call call = {.takes_operation = true};
    if (vector_prepare(&call, code, operation, keywords) == 0)
        result = run_reduce(&call);
    return vector_finish(&call, result, true);
}

PyMethodDef vector_functions[] = {
    {"map", AS_METHOD(map), METH_VARARGS | METH_KEYWORDS,
     "map(code, /, *, device=None, preamble=None, fast_math=False, **operands)\n--\n\n"
     "Runs C code for each element of arrays of one shape. `i` is the element's index.\n\n"
     "Code with a value, such as \"a + b\", gives a new Array. Code that only assigns, such as\n"
     "\"c = a + b\", writes those arrays and gives None."},
    {"reduce", AS_METHOD(reduce), METH_VARARGS | METH_KEYWORDS,
     "reduce(code, /, op='sum', *, identity=None, device=None, preamble=None, fast_math=False, "
     "**operands)\n--\n\n"
     "Reduces the values of C code, as for map(), to a NumPy scalar.\n\n"
     "`op` is sum, min, max, argmin or argmax, or else an associative and commutative\n"
     "expression of `left` and `right`, which needs its `identity`."},
    {0},
};
