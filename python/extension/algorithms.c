/* The library's reductions, scans, selections and sorts, over Arrays. An Array that is pending
 * becomes their code, so it is never stored. Results have one dimension. */
#include "assignment.h"
#include "evaluation.h"
#include "repetition.h"

typedef struct algorithm_call {
    ww_device *device;
    int reduction;
    const char *combine;
    const char *identity;
    size_t shape[3];
    int order;
    ww_array *table;
    ww_array *result;
} algorithm_call;

#define OPERANDS_OF(fused) (fused)->operands, (fused)->operand_count

static ww_vector_options options_of(const fused_code *fused, const algorithm_call *call)
{
    ww_vector_options options = fused->options;
    options.combine = call->combine;
    options.identity = call->identity;
    return options;
}

static ww_status run_reduction(const char *const codes[2], const fused_code *fused, void *context)
{
    algorithm_call *call = context;
    ww_vector_options options = options_of(fused, call);
    return ww_reduce_axis(call->device, call->reduction, codes[0], OPERANDS_OF(fused), &options,
                          call->shape, &call->result);
}

static ww_status run_scan(const char *const codes[2], const fused_code *fused, void *context)
{
    algorithm_call *call = context;
    ww_vector_options options = options_of(fused, call);
    return ww_scan(call->device, WW_SCAN_INCLUSIVE, call->reduction, codes[0], OPERANDS_OF(fused),
                   &options, call->shape[1], &call->result);
}

static ww_status run_selection(const char *const codes[2], const fused_code *fused, void *context)
{
    algorithm_call *call = context;
    return ww_select(call->device, codes[0], codes[1], OPERANDS_OF(fused), &fused->options,
                     &call->result);
}

static ww_status run_selection_of_indices(const char *const codes[2], const fused_code *fused,
                                          void *context)
{
    algorithm_call *call = context;
    return ww_select(call->device, "i", codes[0], OPERANDS_OF(fused), &fused->options,
                     &call->result);
}

static ww_status run_sort(const char *const codes[2], const fused_code *fused, void *context)
{
    algorithm_call *call = context;
    return ww_sort(call->device, call->order, codes[0], OPERANDS_OF(fused), &fused->options,
                   &call->result);
}

static ww_status run_sort_of_indices(const char *const codes[2], const fused_code *fused,
                                     void *context)
{
    algorithm_call *call = context;
    return ww_sort_by_key(call->device, call->order, codes[0], "i", OPERANDS_OF(fused),
                          &fused->options, NULL, &call->result);
}

static ww_status run_scatter(const char *const codes[2], const fused_code *fused, void *context)
{
    algorithm_call *call = context;
    return ww_scatter(call->table, codes[0], codes[1], OPERANDS_OF(fused), &fused->options);
}

/* The values of one Array, or of two of one length, while they are being read. */
typedef struct taken_inputs {
    int count;
    array_object *arrays[2];
    graph_value *values[2];
} taken_inputs;

static int take_input(taken_inputs *inputs, array_object *array)
{
    const array_layout *layout = &array->layout;
    const graph_value *first = inputs->values[0];
    if (layout->record || count_of(layout) == 0 ||
        (first && (first->count != count_of(layout) || first->device != array->device)))
        return core_refuse("this needs real numbers, as many in each array, on one device");
    if (array_begin_reading(array) < 0)
        return -1;
    inputs->arrays[inputs->count] = array;
    graph_value *taken = inputs->values[inputs->count++] =
        array_value(array, layout->shape, layout->dimensions);
    return taken ? 0 : -1;
}

static int take_inputs(taken_inputs *inputs, array_object *first, array_object *second)
{
    return take_input(inputs, first) < 0 || (second && take_input(inputs, second) < 0) ? -1 : 0;
}

/* `made` is the value that the work gave or changed, if any. */
static int finish(taken_inputs *inputs, graph_value *made)
{
    for (int i = 0; i < inputs->count; i++) {
        if (made && inputs->values[i])
            repetition_pass_on(inputs->values[i], made);
        value_release(inputs->values[i]);
        array_end_use(inputs->arrays[i], false);
    }
    return PyErr_Occurred() ? -1 : 0;
}

static PyObject *run(fused_work work, algorithm_call *call, array_object *first,
                     array_object *second)
{
    taken_inputs inputs = {0};
    call->device = first->device->handle;
    if (take_inputs(&inputs, first, second) == 0)
        evaluate_within(inputs.values[0], inputs.values[1], work, call);
    graph_value *made = call->result ? value_from_memory(first->device, call->result) : NULL;
    if (finish(&inputs, made) < 0 || !made) {
        value_release(made);
        return NULL;
    }
    Py_ssize_t length = (Py_ssize_t)made->count;
    return (PyObject *)array_from_value(made, &length, 1);
}

static PyObject *run_along_axis(fused_work work, PyObject *arguments)
{
    array_object *array;
    algorithm_call call = {0};
    if (!PyArg_ParseTuple(arguments, "O!(izz)(nnn)", array_type, &array, &call.reduction,
                          &call.combine, &call.identity, &call.shape[0], &call.shape[1],
                          &call.shape[2]))
        return NULL;
    return run(work, &call, array, NULL);
}

static PyObject *reduce_along(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return run_along_axis(run_reduction, arguments);
}

static PyObject *scan_along(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return run_along_axis(run_scan, arguments);
}

/* Without values, it gives the indices. */
static PyObject *select_where(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *mask, *values = NULL;
    if (!PyArg_ParseTuple(arguments, "O!|O!", array_type, &mask, array_type, &values))
        return NULL;
    algorithm_call call = {0};
    return values ? run(run_selection, &call, values, mask)
                  : run(run_selection_of_indices, &call, mask, NULL);
}

static PyObject *sort_all(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *array;
    int gives_indices;
    algorithm_call call = {0};
    if (!PyArg_ParseTuple(arguments, "O!pp", array_type, &array, &call.order, &gives_indices))
        return NULL;
    return run(gives_indices ? run_sort_of_indices : run_sort, &call, array, NULL);
}

/* The indices count in the table's root. Unless different values may meet in one place, the last of
 * which must win, it is a single pass. */
static PyObject *scatter(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *table, *indices, *values;
    int may_meet;
    if (!PyArg_ParseTuple(arguments, "O!O!O!p", array_type, &table, array_type, &indices,
                          array_type, &values, &may_meet) ||
        assignment_check(table, values->layout.type, false) < 0 || array_begin_use(table) < 0)
        return NULL;
    algorithm_call call = {.table = array_handle(table->root)};
    taken_inputs inputs = {0};
    bool are_taken = take_inputs(&inputs, indices, values) == 0;
    if (are_taken && may_meet)
        evaluate_within(inputs.values[0], inputs.values[1], run_scatter, &call);
    else if (are_taken)
        evaluate_into(inputs.values[1], call.table, NULL, inputs.values[0]);
    finish(&inputs, table->root->contents);
    return array_end_use(table, false) < 0 ? NULL : Py_NewRef(Py_None);
}

/* For a new result alone, which nothing else has seen. */
static PyObject *set_shape(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *array;
    PyObject *shape;
    if (!PyArg_ParseTuple(arguments, "O!O", array_type, &array, &shape))
        return NULL;
    array_layout layout = array->layout;
    if (read_shape(shape, &layout) < 0)
        return NULL;
    if (array->strides || count_of(&layout) != count_of(&array->layout))
        return core_refuse("the shape %R does not suit the array", shape), NULL;
    array->layout = layout;
    array->is_scalar = layout.dimensions == 0 && array->root == array && !layout.record;
    return Py_NewRef((PyObject *)array);
}

PyMethodDef algorithm_functions[] = {
    {"reduce_along", reduce_along, METH_VARARGS, NULL},
    {"scan_along", scan_along, METH_VARARGS, NULL},
    {"select_where", select_where, METH_VARARGS, NULL},
    {"sort_all", sort_all, METH_VARARGS, NULL},
    {"scatter", scatter, METH_VARARGS, NULL},
    {"set_shape", set_shape, METH_VARARGS, NULL},
    {0},
};
