/* ww_benchmark_run() for a Python callable. */
#include "evaluation.h"

typedef struct callee {
    PyObject *function;
    PyThreadState *saved_thread; /* NULL while the GIL is held */
} callee;

static void take_gil(callee *target)
{
    if (target->saved_thread)
        PyEval_RestoreThread(target->saved_thread);
    target->saved_thread = NULL;
}

/* Waiting for other threads to yield the GIL is no part of the function's time. */
static ww_status prepare_call(void *context)
{
    take_gil(context);
    return PyErr_CheckSignals() == 0 ? WW_OK : WW_ERROR_STOPPED;
}

static ww_status call_function(void *context)
{
    callee *target = context;
    /* An expression takes its time, whether or not the function uses it. */
    values_keep_unused(1);
    PyObject *result = PyObject_CallNoArgs(target->function);
    values_keep_unused(-1);
    ww_status status = result ? WW_OK : WW_ERROR_STOPPED;
    for (device_object *each = device_first(); each && status == WW_OK; each = each->next)
        if (!each->is_inherited && evaluate_all(each) < 0)
            status = WW_ERROR_STOPPED;
    Py_XDECREF(result);
    target->saved_thread = PyEval_SaveThread();
    return status;
}

static PyObject *median_or_none(const ww_benchmark *benchmark, ww_benchmark_part part)
{
    const ww_timing *timing = ww_benchmark_timing(benchmark, part);
    return timing ? PyFloat_FromDouble(ww_timing_median_ns(timing)) : Py_NewRef(Py_None);
}

static PyObject *describe(const ww_benchmark *benchmark)
{
    size_t samples = ww_timing_count(ww_benchmark_timing(benchmark, WW_BENCHMARK_WALL));
    return Py_BuildValue("NNNNnNN", median_or_none(benchmark, WW_BENCHMARK_FIRST_CALL),
                         median_or_none(benchmark, WW_BENCHMARK_WALL),
                         median_or_none(benchmark, WW_BENCHMARK_KERNELS),
                         median_or_none(benchmark, WW_BENCHMARK_COPIES), (Py_ssize_t)samples,
                         PyUnicode_DecodeFSDefault(ww_benchmark_notes(benchmark)),
                         PyUnicode_DecodeFSDefault(ww_benchmark_text(benchmark)));
}

static PyObject *run_benchmark(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    callee target = {0};
    Py_ssize_t samples;
    ww_benchmark_options options = {.size = sizeof options, .prepare = prepare_call};
    if (!PyArg_ParseTuple(arguments, "Ond", &target.function, &samples, &options.max_time_s))
        return NULL;
    options.samples = (size_t)samples;

    ww_benchmark *benchmark = NULL;
    target.saved_thread = PyEval_SaveThread();
    ww_status status = ww_benchmark_run(call_function, &target, &options, &benchmark);
    take_gil(&target);
    if (status != WW_OK)
        return PyErr_Occurred() ? NULL : core_raise(status);
    PyObject *figures = describe(benchmark);
    ww_benchmark_free(benchmark);
    return figures;
}

PyMethodDef benchmark_functions[] = {{"run_benchmark", run_benchmark, METH_VARARGS, NULL}, {0}};
