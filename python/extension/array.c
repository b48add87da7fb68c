/* The Array type: its memory, views and copies to and from the host. */
#include "array.h"

#include "evaluation.h"
#include "operators.h"

PyTypeObject *array_type;

const type_description type_descriptions[TYPE_COUNT] = {
    [WW_TYPE_BYTES] = {KIND_UINT, 1},    [WW_TYPE_BOOL] = {KIND_BOOL, 1},
    [WW_TYPE_INT8] = {KIND_INT, 1},      [WW_TYPE_UINT8] = {KIND_UINT, 1},
    [WW_TYPE_INT16] = {KIND_INT, 2},     [WW_TYPE_UINT16] = {KIND_UINT, 2},
    [WW_TYPE_INT32] = {KIND_INT, 4},     [WW_TYPE_UINT32] = {KIND_UINT, 4},
    [WW_TYPE_INT64] = {KIND_INT, 8},     [WW_TYPE_UINT64] = {KIND_UINT, 8},
    [WW_TYPE_FLOAT16] = {KIND_FLOAT, 2}, [WW_TYPE_BFLOAT16] = {KIND_BFLOAT, 2},
    [WW_TYPE_FLOAT32] = {KIND_FLOAT, 4}, [WW_TYPE_FLOAT64] = {KIND_FLOAT, 8},
};

ww_type type_find(number_kind kind, Py_ssize_t size_bytes)
{
    int type = TYPE_COUNT - 1;
    while (type > WW_TYPE_BYTES && (type_descriptions[type].kind != kind ||
                                    type_descriptions[type].size_bytes != size_bytes))
        type--;
    return (ww_type)type;
}

PyObject *shape_to_tuple(const Py_ssize_t *shape, int dimensions)
{
    PyObject *tuple = PyTuple_New(dimensions);
    for (int axis = 0; tuple && axis < dimensions; axis++) {
        PyObject *length = PyLong_FromSsize_t(shape[axis]);
        if (!length || PyTuple_SetItem(tuple, axis, length) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

int read_shape(PyObject *tuple, array_layout *layout)
{
    Py_ssize_t dimensions = PyTuple_Size(tuple);
    if (dimensions < 0)
        return -1;
    if (dimensions > MOST_DIMENSIONS)
        return core_refuse("an array has at most %d dimensions, not %zd", MOST_DIMENSIONS,
                           dimensions);
    layout->dimensions = (int)dimensions;
    for (int axis = 0; axis < dimensions; axis++) {
        layout->shape[axis] = PyNumber_AsSsize_t(PyTuple_GetItem(tuple, axis), NULL);
        if (layout->shape[axis] < 0)
            return PyErr_Occurred() ? -1 : core_refuse("the shape %R has a negative length", tuple);
    }
    return 0;
}

/* A converter for PyArg_ParseTuple(), of (type, record or None, bytes of an item, shape). */
static int convert_layout(PyObject *tuple, array_layout *layout)
{
    int type;
    PyObject *shape;
    if (!PyArg_ParseTuple(tuple, "iOnO", &type, &layout->record, &layout->item_bytes, &shape))
        return 0;
    layout->type = (ww_type)type;
    if (layout->record == Py_None)
        layout->record = NULL;
    return read_shape(shape, layout) == 0;
}

/* As C counts: records by the byte. A count too large to hold becomes SIZE_MAX, which C refuses. */
size_t count_of(const array_layout *layout)
{
    size_t count = layout->record ? (size_t)layout->item_bytes : 1;
    for (int axis = 0; axis < layout->dimensions; axis++)
        if (__builtin_mul_overflow(count, (size_t)layout->shape[axis], &count))
            count = SIZE_MAX;
    return count;
}

array_object *array_allocate(device_object *device, const Py_ssize_t *shape, int dimensions)
{
    static PyObject *subclass;
    if (!core_import_once(&subclass, "warpwatch._array", "Array"))
        return NULL;
    array_object *array = (array_object *)PyType_GenericAlloc((PyTypeObject *)subclass, 0);
    if (!array)
        return NULL;
    array->device = device;
    array->root = array;
    array->layout.dimensions = dimensions;
    for (int axis = 0; axis < dimensions; axis++)
        array->layout.shape[axis] = shape[axis];
    return array;
}

array_object *array_from_value(graph_value *contents, const Py_ssize_t *shape, int dimensions)
{
    array_object *array = contents ? array_allocate(contents->device, shape, dimensions) : NULL;
    if (!array) {
        value_release(contents);
        return NULL;
    }
    array->contents = contents;
    array->layout.type = contents->type;
    array->layout.item_bytes = type_descriptions[contents->type].size_bytes;
    return array;
}

array_object *array_create(device_object *device, ww_array *handle, const array_layout *layout)
{
    array_object *array =
        array_from_value(value_from_memory(device, handle), layout->shape, layout->dimensions);
    if (array) {
        array->layout.item_bytes = layout->item_bytes;
        array->layout.record = Py_XNewRef(layout->record);
    }
    return array;
}

int array_store(array_object *array)
{
    return evaluate(array->root->contents);
}

void *array_pointer(const array_object *array)
{
    char *first = ww_array_pointer(array->root->contents->memory);
    return array->offset ? first + array->offset * array->layout.item_bytes : first;
}

array_object *array_borrow(device_object *device, void *pointer, const array_layout *layout,
                           PyObject *owner, PyObject *streams, bool is_read_only)
{
    ww_array *handle;
    if (core_check(ww_array_wrap(device->handle, layout->type, count_of(layout), pointer, &handle)))
        return NULL;
    if (is_read_only)
        ww_array_protect(handle);
    array_object *array = array_create(device, handle, layout);
    if (!array)
        return NULL;
    array->is_read_only = is_read_only;
    array->owner = Py_NewRef(owner);
    array->streams = streams == Py_None ? NULL : Py_NewRef(streams);
    return array;
}

static void release_memory(array_object *self)
{
    device_object *device = self->device;
    /* A forked child leaves its parent's GPU alone. */
    if (device->is_inherited)
        return;
    ww_array_free(self->slice);
    if (self->is_exported && !self->owner)
        lifetime_retire(self->contents);
    else if (self->contents)
        value_disown(self->contents);
    if (self->owner && self->was_queued)
        lifetime_hold(device, self->owner);
    else
        Py_XDECREF(self->owner);
}

static void array_free(array_object *self)
{
    release_memory(self);
    PyMem_Free(self->strides);
    if (self->root != self) {
        self->root->view_count--;
        Py_DECREF((PyObject *)self->root);
    }
    Py_XDECREF(self->streams);
    Py_XDECREF(self->layout.record);
    core_free_object((PyObject *)self);
}

static PyObject *allocate(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *name;
    array_layout layout;
    if (!PyArg_ParseTuple(arguments, "OO&", &name, convert_layout, &layout))
        return NULL;
    device_object *device = device_from_object(name);
    if (!device || device_check(device) < 0)
        return NULL;
    lifetime_collect(device);
    ww_array *handle;
    ww_status status =
        WITHOUT_GIL(ww_array_create(device->handle, layout.type, count_of(&layout), &handle));
    return status == WW_OK ? (PyObject *)array_create(device, handle, &layout) : core_raise(status);
}

static PyObject *borrow(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *name, *owner, *streams;
    PyObject *steps = Py_None;
    unsigned long long address;
    Py_ssize_t strides[MOST_DIMENSIONS];
    array_layout layout;
    int is_read_only;
    if (!PyArg_ParseTuple(arguments, "OKO&OOp|O", &name, &address, convert_layout, &layout, &owner,
                          &streams, &is_read_only, &steps) ||
        (steps != Py_None && read_stride_tuple(steps, layout.dimensions, strides) < 0))
        return NULL;
    device_object *device = device_from_object(name);
    if (!device)
        return NULL;
    void *pointer = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    return (PyObject *)array_borrow_strided(
        device, pointer, &layout, steps == Py_None ? NULL : strides, owner, streams, is_read_only);
}

/* It keeps the GIL, so that no other thread can start to use the array. */
static PyObject *array_resize(array_object *self, PyObject *shape)
{
    array_layout layout = self->layout;
    if (read_shape(shape, &layout) < 0 || array_begin_use(self) < 0)
        return NULL;
    size_t count = count_of(&layout);
    bool moves = self->root == self && count > ww_array_capacity(array_handle(self));
    if (self->root->users > 1) {
        core_refuse("the array cannot be resized while another thread uses it");
    } else if (self->root != self) {
        core_refuse("a slice cannot be resized: its memory is not its own");
    } else if (self->is_exported && moves) {
        core_refuse("the array cannot move, because another library was given its address\n"
                    "  resize its copy()");
    } else if (core_check(ww_array_resize(array_handle(self), count)) == 0) {
        self->layout = layout;
        self->contents->count = count;
    }
    return array_end_use(self, false) < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *copy_with_host(array_object *self, PyObject *buffer, bool is_upload)
{
    Py_buffer view;
    if (PyObject_GetBuffer(buffer, &view, is_upload ? PyBUF_SIMPLE : PyBUF_WRITABLE) < 0)
        return NULL;
    int result = self->strides ? core_refuse("the array is not contiguous") : array_store(self);
    if (result == 0)
        result = is_upload ? array_begin_use(self) : array_begin_reading(self);
    if (result == 0) {
        ww_array *handle = array_handle(self);
        size_t count = (size_t)(view.len / type_descriptions[self->layout.type].size_bytes);
        core_check(WITHOUT_GIL(is_upload ? ww_array_write(handle, view.buf, count)
                                         : ww_array_read(handle, view.buf, count)));
        result = array_end_use(self, !is_upload);
        lifetime_collect(self->device);
    }
    PyBuffer_Release(&view);
    return result < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *array_evaluate(array_object *self, PyObject *Py_UNUSED(nothing))
{
    return array_store(self) < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *array_read(array_object *self, PyObject *buffer)
{
    return copy_with_host(self, buffer, false);
}

static PyObject *array_write(array_object *self, PyObject *buffer)
{
    return copy_with_host(self, buffer, true);
}

/* Prepares the array for another library. The stream that it names, if not 0, follows ours, and so
 * do the current ones, because PyTorch ignores the stream of __cuda_array_interface__. */
static PyObject *array_share(array_object *self, PyObject *arguments)
{
    PyObject *stream, *streams;
    if (!PyArg_ParseTuple(arguments, "OO", &stream, &streams))
        return NULL;
    void *follower = PyLong_AsVoidPtr(stream);
    if (PyErr_Occurred() || array_begin_use(self) < 0)
        return NULL;
    if (follower)
        core_check(ww_stream_follow(self->device->handle, follower, NULL));
    array_object *root = self->root;
    root->is_exported = true;
    if (!root->streams && self->device->is_gpu)
        root->streams = Py_NewRef(streams);
    return array_end_use(self, false) < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *array_shape(array_object *self, void *Py_UNUSED(closure))
{
    return shape_to_tuple(self->layout.shape, self->layout.dimensions);
}

static PyObject *array_device(array_object *self, void *Py_UNUSED(closure))
{
    return Py_NewRef((PyObject *)self->device);
}

static PyObject *array_element(array_object *self, void *Py_UNUSED(closure))
{
    PyObject *record = self->layout.record;
    return record ? Py_NewRef(record) : PyLong_FromLong(self->layout.type);
}

static PyObject *array_address(array_object *self, void *Py_UNUSED(closure))
{
    return array_store(self) < 0 ? NULL : PyLong_FromVoidPtr(array_pointer(self));
}

static PyObject *array_offset(array_object *self, void *Py_UNUSED(closure))
{
    return PyLong_FromSsize_t(self->offset);
}

static PyObject *array_is_contiguous(array_object *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(!self->strides);
}

static PyObject *array_is_pending(array_object *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(!self->root->contents->memory);
}

static PyObject *array_base(array_object *self, void *Py_UNUSED(closure))
{
    return Py_NewRef(self->root == self ? Py_None : (PyObject *)self->root);
}

static PyObject *array_is_read_only(array_object *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(self->is_read_only);
}

static PyObject *array_is_scalar(array_object *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(self->is_scalar);
}

static PyGetSetDef properties[] = {
    {"shape", (getter)array_shape, NULL, "The length of each axis.", NULL},
    {"device", (getter)array_device, NULL, "The Device that holds the elements.", NULL},
    {"_element", (getter)array_element, NULL, NULL, NULL},
    {"base", (getter)array_base, NULL, "The Array that it is a view of, or None.", NULL},
    {"_offset", (getter)array_offset, NULL, NULL, NULL},
    {"_strides", (getter)array_strides, NULL, NULL, NULL},
    {"_is_contiguous", (getter)array_is_contiguous, NULL, NULL, NULL},
    {"_is_pending", (getter)array_is_pending, NULL, NULL, NULL},
    {"_is_scalar", (getter)array_is_scalar, NULL, NULL, NULL},
    {"_address", (getter)array_address, NULL, NULL, NULL},
    {"_is_read_only", (getter)array_is_read_only, NULL, NULL, NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"_view", AS_METHOD(array_view), METH_VARARGS, NULL},
    {"_index", AS_METHOD(array_index), METH_O, NULL},
    {"_resize", AS_METHOD(array_resize), METH_O, NULL},
    {"_store", AS_METHOD(array_evaluate), METH_NOARGS, NULL},
    {"_read", AS_METHOD(array_read), METH_O, NULL},
    {"_write", AS_METHOD(array_write), METH_O, NULL},
    {"_share", AS_METHOD(array_share), METH_VARARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, array_free},
    {Py_tp_getset, properties},
    {Py_tp_methods, methods},
    OPERATOR_SLOTS,
    {0},
};

static PyType_Spec specification = {
    "warpwatch._core.Array", sizeof(array_object), 0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};

PyMethodDef array_functions[] = {
    {"allocate", allocate, METH_VARARGS, NULL},
    {"borrow", borrow, METH_VARARGS, NULL},
    {0},
};

int array_add_to_module(PyObject *module)
{
    array_type = core_add_type(module, &specification);
    return array_type ? 0 : -1;
}
