/* Statuses as exceptions. */
#include "core.h"

static struct {
    const char *name;
    PyObject *type;
} exceptions[] = {
    [WW_OK] = {.name = "Error"}, /* also for a status that a later library adds */
    [WW_ERROR_ARGUMENT] = {.name = "ArgumentError"},
    [WW_ERROR_FILE] = {.name = "FileError"},
    [WW_ERROR_COMPILE] = {.name = "CompileError"},
    [WW_ERROR_UNSUPPORTED] = {.name = "UnsupportedError"},
    [WW_ERROR_MEMORY] = {.name = "OutOfMemoryError"},
    [WW_ERROR_FAULT] = {.name = "FaultError"},
    [WW_ERROR_TIMEOUT] = {.name = "TimeLimitError"},
    [WW_ERROR_DEVICE] = {.name = "DeviceError"},
};

PyObject *core_raise(ww_status status)
{
    size_t row = (size_t)status < COUNT_OF(exceptions) ? (size_t)status : WW_OK;
    return PyErr_Format(exceptions[row].type, "%s", ww_last_error());
}

int core_check(ww_status status)
{
    if (status == WW_OK)
        return 0;
    core_raise(status);
    return -1;
}

int core_refuse(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    PyErr_FormatV(exceptions[WW_ERROR_ARGUMENT].type, format, values);
    va_end(values);
    return -1;
}

int errors_add_to_module(PyObject *Py_UNUSED(module))
{
    for (size_t i = 0; i < COUNT_OF(exceptions); i++) {
        exceptions[i].type = core_import("warpwatch._errors", exceptions[i].name);
        if (!exceptions[i].type)
            return -1;
    }
    return 0;
}
