/* The module warpwatch._core. */
#include "core.h"

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "warpwatch._core",
                                        .m_size = -1};

static int (*const parts[])(PyObject *) = {errors_add_to_module,     device_add_to_module,
                                           array_add_to_module,      pinned_add_to_module,
                                           operands_add_to_module,   kernel_add_to_module,
                                           fused_code_add_to_module, operation_add_to_module};
static PyMethodDef *const functions[] = {
    device_functions,    array_functions,      fills_functions,    dlpack_functions,
    lifetime_functions,  vector_functions,     scans_functions,    job_functions,
    benchmark_functions, assignment_functions, algorithm_functions};

PyMODINIT_FUNC PyInit__core(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (!module)
        return NULL;
    int result = PyModule_AddStringConstant(module, "version", ww_version());
    for (size_t i = 0; result == 0 && i < COUNT_OF(parts); i++)
        result = parts[i](module);
    for (size_t i = 0; result == 0 && i < COUNT_OF(functions); i++)
        result = PyModule_AddFunctions(module, functions[i]);
    if (result < 0)
        Py_CLEAR(module);
    return module;
}

PyObject *core_import(const char *module_name, const char *name)
{
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *value = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return value;
}

PyObject *core_import_once(PyObject **cache, const char *module_name, const char *name)
{
    if (!*cache)
        *cache = core_import(module_name, name);
    return *cache;
}

PyTypeObject *core_add_type(PyObject *module, PyType_Spec *specification)
{
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(specification);
    if (type && PyModule_AddType(module, type) < 0)
        Py_CLEAR(type);
    return type;
}

void core_free_object(PyObject *object)
{
    PyTypeObject *type = Py_TYPE(object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF((PyObject *)type);
}
