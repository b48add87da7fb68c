/* sort_by_key(). */
#include "vector.h"

static PyObject *sort_by_key(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    PyObject *given, *code;
    const char *key;
    vector_call call = {0};
    if (!PyArg_UnpackTuple(arguments, "sort_by_key", 2, 2, &given, &code) ||
        vector_read_text("key", given, &key) < 0 || vector_prepare(&call, code, NULL, keywords) < 0)
        return vector_finish(&call, NULL, false);
    ww_array *keys = NULL, *values = NULL;
    ww_status status = WITHOUT_GIL(ww_sort_by_key(call.device->handle, WW_ORDER_ASCENDING, key,
                                                  call.code, call.list->extra, call.list->count,
                                                  &call.options, &keys, &values));
    return vector_finish(
        &call, status == WW_OK ? vector_pair(&call, keys, values) : core_raise(status), false);
}

PyMethodDef sorting_functions[] = {
    {"sort_by_key", AS_METHOD(sort_by_key), METH_VARARGS | METH_KEYWORDS,
     "sort_by_key(key, code, /, *, device=None, preamble=None, fast_math=False, **operands)\n--\n\n"
     "Two flat Arrays: the values of `key` in ascending order, and those of `code` with them.\n\n"
     "Both are C code, as for map(). Equal keys keep their order."},
    {0},
};
