/* Views of an Array's elements, and the values that they stand for. */
#include "array.h"
#include "evaluation.h"

void array_read_strides(const array_object *array, Py_ssize_t *strides)
{
    Py_ssize_t stride = 1;
    for (int axis = array->layout.dimensions; axis-- > 0;) {
        strides[axis] = array->strides ? array->strides[axis] : stride;
        stride = (Py_ssize_t)((size_t)stride * (size_t)array->layout.shape[axis]);
    }
}

PyObject *array_strides(array_object *self, void *Py_UNUSED(closure))
{
    Py_ssize_t strides[MOST_DIMENSIONS];
    array_read_strides(self, strides);
    return shape_to_tuple(strides, self->layout.dimensions);
}

/* Neighbouring axes that step as one become one. */
void array_find_places(const array_object *array, const Py_ssize_t *shape, int dimensions,
                       element_places *places)
{
    Py_ssize_t strides[MOST_DIMENSIONS];
    array_read_strides(array, strides);
    places->offset = array->offset;
    places->dimensions = 0;
    for (int axis = 0; axis < dimensions; axis++) {
        int own = axis - (dimensions - array->layout.dimensions);
        Py_ssize_t stride = own >= 0 && array->layout.shape[own] > 1 ? strides[own] : 0;
        if (shape[axis] == 1)
            continue;
        int last = places->dimensions - 1;
        if (last < 0 || places->strides[last] != stride * shape[axis])
            places->shape[last = places->dimensions++] = 1;
        places->shape[last] *= shape[axis];
        places->strides[last] = stride;
    }
}

graph_value *array_value(array_object *array, const Py_ssize_t *shape, int dimensions)
{
    size_t count = 1;
    for (int axis = 0; axis < dimensions; axis++)
        count *= (size_t)shape[axis];
    graph_value *whole = array->root->contents;
    if (!array->strides && array->offset == 0 && whole->count == count &&
        (array->root == array || count_of(&array->layout) == count))
        return value_retain(whole);
    if (!array->strides && (size_t)array->offset + count_of(&array->layout) > whole->count)
        return core_refuse("the view ends beyond its array, which has been resized"), NULL;
    if (evaluate(whole) < 0)
        return NULL;
    element_places *places = PyMem_Malloc(sizeof *places);
    if (!places)
        return (graph_value *)PyErr_NoMemory();
    array_find_places(array, shape, dimensions, places);
    return value_pending(&(graph_value){array->device, whole->type, count, .places = places,
                                        .input_count = 1,
                                        .inputs = {{.value = value_retain(whole)}}});
}

/* Moves `first` and `last` to the lowest and the highest element that the strides reach from there.
 * Returns whether those are contiguous. */
static bool measure_span(const array_layout *layout, const Py_ssize_t *strides, Py_ssize_t *first,
                         Py_ssize_t *last)
{
    bool is_contiguous = true;
    Py_ssize_t count = 1;
    for (int axis = layout->dimensions; axis-- > 0; count *= layout->shape[axis]) {
        is_contiguous &= layout->shape[axis] == 1 || strides[axis] == count;
        *(strides[axis] < 0 ? first : last) += strides[axis] * (layout->shape[axis] - 1);
    }
    return is_contiguous;
}

static int place_view(array_object *view, const Py_ssize_t *strides)
{
    const array_layout *layout = &view->layout;
    size_t count = count_of(layout);
    if (count > PY_SSIZE_T_MAX)
        return core_refuse("the view would have too many elements");
    view->strides = PyMem_Calloc(MOST_DIMENSIONS, sizeof *view->strides);
    if (!view->strides)
        return PyErr_NoMemory(), -1;
    for (int axis = 0; axis < layout->dimensions; axis++)
        view->strides[axis] = layout->shape[axis] > 1 ? strides[axis] : 0;
    view->offset = count > 0 ? view->offset : 0;
    Py_ssize_t first = view->offset;
    Py_ssize_t last = count > 0 ? view->offset : -1;
    if (count == 0 || measure_span(layout, view->strides, &first, &last)) {
        PyMem_Free(view->strides);
        view->strides = NULL;
    }
    if (view->strides && layout->record)
        return core_refuse("a view of %S must be contiguous", layout->record);
    size_t unit = layout->record ? (size_t)layout->item_bytes : 1;
    WW_CHECK(ww_array_slice(array_handle(view->root), (size_t)first * unit,
                            (size_t)(last + 1 - first) * unit, &view->slice));
    if (view->is_read_only)
        ww_array_protect(view->slice);
    return 0;
}

array_object *array_create_view(array_object *array, const array_layout *layout, Py_ssize_t offset,
                                const Py_ssize_t *strides, bool is_read_only)
{
    if (array->is_scalar) {
        /* As in NumPy, it is a view of a copy. */
        graph_value *same = value_convert(value_retain(array->contents), array->layout.type);
        array_object *copy = array_from_value(same, NULL, 0);
        array_object *view =
            copy ? array_create_view(copy, layout, offset, strides, is_read_only) : NULL;
        Py_XDECREF((PyObject *)copy);
        return view;
    }
    array_object *view = array_allocate(array->device, layout->shape, layout->dimensions);
    if (!view)
        return NULL;
    view->layout = *layout;
    Py_XINCREF(layout->record);
    view->offset = offset;
    view->is_read_only = array->is_read_only || is_read_only;
    view->root = (array_object *)Py_NewRef((PyObject *)array->root);
    view->root->view_count++;
    if (array_store(view) < 0 || place_view(view, strides) < 0)
        Py_CLEAR(view);
    return view;
}

int read_stride_tuple(PyObject *tuple, int dimensions, Py_ssize_t *strides)
{
    for (int axis = 0; axis < dimensions && !PyErr_Occurred(); axis++) {
        PyObject *stride = PyTuple_GetItem(tuple, axis);
        strides[axis] = stride ? PyNumber_AsSsize_t(stride, NULL) : 0;
    }
    return PyErr_Occurred() ? -1 : 0;
}

/* Takes an offset in the root, a shape, strides, and whether to forbid writes. */
PyObject *array_view(array_object *self, PyObject *arguments)
{
    Py_ssize_t offset, strides[MOST_DIMENSIONS];
    PyObject *shape, *steps;
    int is_read_only = false;
    array_layout layout = self->layout;
    if (!PyArg_ParseTuple(arguments, "nOO|p", &offset, &shape, &steps, &is_read_only) ||
        read_shape(shape, &layout) < 0 || read_stride_tuple(steps, layout.dimensions, strides) < 0)
        return NULL;
    return (PyObject *)array_create_view(self, &layout, offset, strides, is_read_only);
}

/* The root is all the memory from the lowest element to the highest. */
array_object *array_borrow_strided(device_object *device, char *pointer, const array_layout *layout,
                                   const Py_ssize_t *strides, PyObject *owner, PyObject *streams,
                                   bool is_read_only)
{
    if (!strides)
        return array_borrow(device, pointer, layout, owner, streams, is_read_only);
    Py_ssize_t first = 0;
    Py_ssize_t last = 0;
    measure_span(layout, strides, &first, &last);
    /* As for broadcast_to(): several elements share one place. */
    for (int axis = 0; axis < layout->dimensions; axis++)
        is_read_only |= strides[axis] == 0 && layout->shape[axis] > 1;
    array_layout span = {layout->type, NULL, layout->item_bytes, 1, {last + 1 - first}};
    array_object *root = array_borrow(device, pointer + first * layout->item_bytes, &span, owner,
                                      streams, is_read_only);
    array_object *view = root ? array_create_view(root, layout, -first, strides, false) : NULL;
    Py_XDECREF((PyObject *)root);
    return view;
}
