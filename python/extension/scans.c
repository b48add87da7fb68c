/* scan(), select(), unique() and the functions that scan, reduce and sort by key. */
#include "vector.h"

#define OPERANDS_OF(call) (call).list->extra, (call).list->count, &(call).options

/* None of these has waited for its last kernel. */
static PyObject *finish(vector_call *call, ww_status status, ww_array *handle, bool keeps_shape)
{
    PyObject *result =
        status == WW_OK ? vector_result(call, handle, keeps_shape) : core_raise(status);
    return vector_finish(call, result, false);
}

static PyObject *finish_pair(vector_call *call, ww_status status, ww_array *keys, ww_array *values)
{
    PyObject *pair = status == WW_OK ? vector_pair(call, keys, values) : core_raise(status);
    return vector_finish(call, pair, false);
}

static PyObject *scan(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    PyObject *code, *operation = NULL;
    vector_call call = {.takes_operation = true, .takes_exclusive = true};
    if (!PyArg_UnpackTuple(arguments, "scan", 1, 2, &code, &operation) ||
        vector_prepare(&call, code, operation, keywords) < 0)
        return vector_finish(&call, NULL, false);
    ww_array *result = NULL;
    ww_status status = WITHOUT_GIL(ww_scan(call.device->handle, call.kind, call.reduction,
                                           call.code, OPERANDS_OF(call), 0, &result));
    return finish(&call, status, result, true);
}

static PyObject *select_where(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    PyObject *code, *given;
    const char *predicate;
    vector_call call = {0};
    if (!PyArg_UnpackTuple(arguments, "select", 2, 2, &code, &given) ||
        vector_read_text("predicate", given, &predicate) < 0 ||
        vector_prepare(&call, code, NULL, keywords) < 0)
        return vector_finish(&call, NULL, false);
    ww_array *result = NULL;
    ww_status status = WITHOUT_GIL(
        ww_select(call.device->handle, call.code, predicate, OPERANDS_OF(call), &result));
    return finish(&call, status, result, false);
}

static PyObject *unique(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    PyObject *code;
    vector_call call = {0};
    if (!PyArg_UnpackTuple(arguments, "unique", 1, 1, &code) ||
        vector_prepare(&call, code, NULL, keywords) < 0)
        return vector_finish(&call, NULL, false);
    ww_array *result = NULL;
    ww_status status =
        WITHOUT_GIL(ww_unique(call.device->handle, call.code, OPERANDS_OF(call), &result));
    return finish(&call, status, result, false);
}

static int prepare_by_key(vector_call *call, const char *function, PyObject *arguments,
                          PyObject *keywords, const char **key)
{
    PyObject *given, *code, *operation = NULL;
    if (!PyArg_UnpackTuple(arguments, function, 2, call->takes_operation ? 3 : 2, &given, &code,
                           &operation) ||
        vector_read_text("key", given, key) < 0)
        return -1;
    return vector_prepare(call, code, operation, keywords);
}

static PyObject *scan_by_key(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    const char *key;
    vector_call call = {.takes_operation = true, .takes_exclusive = true};
    if (prepare_by_key(&call, "scan_by_key", arguments, keywords, &key) < 0)
        return vector_finish(&call, NULL, false);
    ww_array *result = NULL;
    ww_status status = WITHOUT_GIL(ww_scan_by_key(call.device->handle, call.kind, call.reduction,
                                                  key, call.code, OPERANDS_OF(call), &result));
    return finish(&call, status, result, true);
}

static PyObject *reduce_by_key(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    const char *key;
    vector_call call = {.takes_operation = true};
    if (prepare_by_key(&call, "reduce_by_key", arguments, keywords, &key) < 0)
        return vector_finish(&call, NULL, false);
    ww_array *keys = NULL, *results = NULL;
    ww_status status = WITHOUT_GIL(ww_reduce_by_key(call.device->handle, call.reduction, key,
                                                    call.code, OPERANDS_OF(call), &keys, &results));
    return finish_pair(&call, status, keys, results);
}

static PyObject *sort_by_key(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    const char *key;
    vector_call call = {.takes_descending = true};
    if (prepare_by_key(&call, "sort_by_key", arguments, keywords, &key) < 0)
        return vector_finish(&call, NULL, false);
    ww_array *keys = NULL, *values = NULL;
    ww_status status = WITHOUT_GIL(ww_sort_by_key(call.device->handle, call.order, key, call.code,
                                                  OPERANDS_OF(call), &keys, &values));
    return finish_pair(&call, status, keys, values);
}

#define COMMON_KEYWORDS "device=None, preamble=None, fast_math=False, **operands)\n--\n\n"

PyMethodDef scans_functions[] = {
    {"scan", AS_METHOD(scan), METH_VARARGS | METH_KEYWORDS,
     "scan(code, /, op='sum', *, exclusive=False, identity=None, " COMMON_KEYWORDS
     "Running totals of the values of C code, as for map(), over all elements in C order.\n\n"
     "`op` is sum, min or max, or else an associative expression of `left` and `right`, which\n"
     "needs its `identity`. An exclusive scan leaves out each element's own value."},
    {"select", AS_METHOD(select_where), METH_VARARGS | METH_KEYWORDS,
     "select(code, predicate, /, *, " COMMON_KEYWORDS
     "The values of C code where `predicate`, which is also code, is true, as a flat Array."},
    {"unique", AS_METHOD(unique), METH_VARARGS | METH_KEYWORDS,
     "unique(code, /, *, " COMMON_KEYWORDS
     "The first of each run of equal values of C code, as a flat Array. It does not sort."},
    {"scan_by_key", AS_METHOD(scan_by_key), METH_VARARGS | METH_KEYWORDS,
     "scan_by_key(key, code, /, op='sum', *, exclusive=False, identity=None, " COMMON_KEYWORDS
     "A scan() that starts again wherever the value of `key`, which is also code, changes."},
    {"reduce_by_key", AS_METHOD(reduce_by_key), METH_VARARGS | METH_KEYWORDS,
     "reduce_by_key(key, code, /, op='sum', *, identity=None, " COMMON_KEYWORDS
     "Two flat Arrays: the key of each run of equal keys, and the reduction of its values.\n\n"
     "`op` is as for reduce(), but need not be commutative. It does not sort the keys."},
    {"sort_by_key", AS_METHOD(sort_by_key), METH_VARARGS | METH_KEYWORDS,
     "sort_by_key(key, code, /, *, descending=False, " COMMON_KEYWORDS
     "Two flat Arrays: the values of `key` in order, and those of `code` with them.\n\n"
     "Both are C code, as for map(). Equal keys keep their order."},
    {0},
};
