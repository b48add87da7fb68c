/* Running a kernel's call as a job. */
#include "operands.h"

/* `context` holds the state of the thread, which has let go of the GIL. */
static int is_interrupted(void *context)
{
    PyThreadState **thread = context;
    PyEval_RestoreThread(*thread);
    int has_raised = PyErr_CheckSignals() != 0;
    *thread = PyEval_SaveThread();
    return has_raised;
}

static int set_launch(ww_job *job, PyObject *launch)
{
    PyObject *kernel, *objects, *grid, *block, *shared;
    ww_launch_options options;
    if (!PyArg_ParseTuple(launch, "OO!OOO", &kernel, &PyTuple_Type, &objects, &grid, &block,
                          &shared))
        return -1;
    ww_kernel *handle = core_kernel(kernel);
    if (!handle || core_launch_options(grid, block, shared, &options) < 0)
        return -1;
    operand_list *list = core_arguments_convert(kernel, objects);
    if (!list)
        return -1;
    core_check(WITHOUT_GIL(ww_job_set_launch(job, handle, &options, list->extra, list->count)));
    return operands_free(list, false);
}

/* `expectation` is a device, a name, a type, a count and the elements. */
static int add_expectation(ww_job *job, PyObject *expectation)
{
    PyObject *device;
    const char *name;
    int type;
    Py_ssize_t count;
    Py_buffer elements;
    if (!PyArg_ParseTuple(expectation, "Osiny*", &device, &name, &type, &count, &elements))
        return -1;
    ww_device *handle = core_device(device);
    ww_array *values = NULL;
    int outcome = -1;
    if (handle && core_check(ww_array_wrap_host(handle, type, (size_t)count, elements.buf,
                                                WW_TRANSFER_IN, &values)) == 0)
        outcome = core_check(WITHOUT_GIL(ww_job_expect(job, name, values)));
    ww_array_free(values);
    PyBuffer_Release(&elements);
    return outcome;
}

/* Whether it passed, and its text, JSON, CSV and page as bytes. */
static PyObject *describe_result(ww_result *result)
{
    const char *screen, *json, *csv, *page;
    if (core_check(ww_result_view(result, WW_VIEW_TEXT, &screen)) < 0 ||
        core_check(ww_result_view(result, WW_VIEW_JSON, &json)) < 0 ||
        core_check(ww_result_view(result, WW_VIEW_CSV, &csv)) < 0 ||
        core_check(ww_result_view(result, WW_VIEW_HTML, &page)) < 0)
        return NULL;
    return Py_BuildValue("Nyyyy", PyBool_FromLong(ww_result_passed(result)), screen, json, csv,
                         page);
}

static PyObject *run(const ww_job *job, const char *command, PyObject *words, bool takes_signals)
{
    const char **strings = core_list_texts(words);
    if (!strings)
        return NULL;
    ww_result *result = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    ww_job_options options = {sizeof options, takes_signals ? is_interrupted : NULL, &thread};
    ww_status status = ww_job_run(job, command, strings, &options, &result);
    PyEval_RestoreThread(thread);
    if (!PyErr_Occurred())
        core_check(status);
    PyObject *described = result ? describe_result(result) : NULL;
    ww_result_free(result);
    PyMem_Free(strings);
    return described;
}

static PyObject *run_job(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *source = NULL, *path, *command;
    int takes_signals;
    PyObject *text, *launch, *expectations, *words;
    if (!PyArg_ParseTuple(arguments, "OyO!O!sO!p", &text, &path, &PyTuple_Type, &launch,
                          &PyTuple_Type, &expectations, &command, &PyTuple_Type, &words,
                          &takes_signals) ||
        (text != Py_None && !PyArg_Parse(text, "y", &source)))
        return NULL;
    ww_job *job = NULL;
    int outcome =
        core_check(source ? ww_job_create_as(source, path, &job) : ww_job_create_file(path, &job));
    if (outcome == 0)
        outcome = set_launch(job, launch);
    for (Py_ssize_t i = 0; outcome == 0 && i < PyTuple_Size(expectations); i++)
        outcome = add_expectation(job, PyTuple_GetItem(expectations, i));
    PyObject *described = outcome == 0 ? run(job, command, words, takes_signals) : NULL;
    ww_job_free(job);
    return described;
}

PyMethodDef job_functions[] = {{"run_job", run_job, METH_VARARGS, NULL}, {0}};
