/* What the extension's files share. Every function needs the GIL, and one that fails returns NULL
 * or -1 with an exception set. */
#pragma once

#include <Python.h>
#include <stdbool.h>
#include <string.h>
#include <warpwatch/warpwatch.h>

/* Runs `call` without the GIL, and yields its status. */
#define WITHOUT_GIL(call)                                                                          \
    __extension__({                                                                                \
        PyThreadState *saved_thread = PyEval_SaveThread();                                         \
        ww_status call_status = (call);                                                            \
        PyEval_RestoreThread(saved_thread);                                                        \
        call_status;                                                                               \
    })

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* For a table of methods, whose functions have several signatures. */
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* Raises the exception that suits `status`, with the text of ww_last_error(). Returns NULL. */
PyObject *core_raise(ww_status status);

/* 0 for WW_OK. Otherwise it raises likewise. */
int core_check(ww_status status);

#define WW_CHECK(call)                                                                             \
    do {                                                                                           \
        if (core_check(call) < 0)                                                                  \
            return -1;                                                                             \
    } while (0)

/* Raises warpwatch.ArgumentError, with a format as for PyErr_Format(). Returns -1. */
int core_refuse(const char *format, ...);

/* A new reference to a name of a module. */
PyObject *core_import(const char *module_name, const char *name);

/* A borrowed reference to one, imported on first use and kept in *cache. */
PyObject *core_import_once(PyObject **cache, const char *module_name, const char *name);

/* Makes a type and adds it to the module. */
PyTypeObject *core_add_type(PyObject *module, PyType_Spec *specification);

/* The last step of such a type's deallocator. */
void core_free_object(PyObject *object);

/* The handle of a Device, of a name, or for None of the default device. It is never closed. */
ww_device *core_device(PyObject *device);

/* The handle of a Kernel, which owns it. */
ww_kernel *core_kernel(PyObject *kernel);

/* Fills `options` from a call's grid=, block= and shared=, each of which may be NULL or None. */
int core_launch_options(PyObject *grid, PyObject *block, PyObject *shared,
                        ww_launch_options *options);

/* Converts a tuple of arguments for a Kernel, into the list's `extra`. NumPy arrays become
 * ww_array_wrap_host() arrays, and the default stream is made to follow other libraries' streams.
 */
struct operand_list *core_arguments_convert(PyObject *kernel, PyObject *tuple);

/* A list that ends with NULL, of texts that the tuple owns. The caller frees it. */
const char **core_list_texts(PyObject *tuple);

/* The module's functions, by file. */
extern PyMethodDef device_functions[], array_functions[], fills_functions[], dlpack_functions[],
    lifetime_functions[], vector_functions[], scans_functions[], job_functions[],
    benchmark_functions[], assignment_functions[], algorithm_functions[];

/* Each prepares its file, and adds its types to the module. */
int errors_add_to_module(PyObject *module);
int device_add_to_module(PyObject *module);
int array_add_to_module(PyObject *module);
int pinned_add_to_module(PyObject *module);
int operands_add_to_module(PyObject *module);
int kernel_add_to_module(PyObject *module);
int fused_code_add_to_module(PyObject *module);
int operation_add_to_module(PyObject *module);
