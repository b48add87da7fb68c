/* Views by NumPy's basic indexing. */
#include "array.h"

typedef struct index_reader {
    const array_layout *whole;
    Py_ssize_t whole_strides[MOST_DIMENSIONS];
    int axis; /* of the whole, for the next key */
    array_layout layout;
    Py_ssize_t strides[MOST_DIMENSIONS];
    Py_ssize_t offset;
} index_reader;

static int add_axis(index_reader *reader, Py_ssize_t length, Py_ssize_t stride)
{
    if (reader->layout.dimensions == MOST_DIMENSIONS)
        return core_refuse("an array has at most %d dimensions", MOST_DIMENSIONS);
    reader->strides[reader->layout.dimensions] = stride;
    reader->layout.shape[reader->layout.dimensions++] = length;
    return 0;
}

static int keep_axes(index_reader *reader, Py_ssize_t count)
{
    for (; count > 0; count--, reader->axis++)
        if (add_axis(reader, reader->whole->shape[reader->axis],
                     reader->whole_strides[reader->axis]) < 0)
            return -1;
    return 0;
}

static int read_slice(index_reader *reader, PyObject *slice)
{
    Py_ssize_t start, stop, step;
    if (PySlice_Unpack(slice, &start, &stop, &step) < 0)
        return -1;
    Py_ssize_t length =
        PySlice_AdjustIndices(reader->whole->shape[reader->axis], &start, &stop, step);
    Py_ssize_t stride = reader->whole_strides[reader->axis++];
    reader->offset += stride * start;
    return add_axis(reader, length, length > 1 ? stride * step : 0);
}

static int read_integer(index_reader *reader, PyObject *integer)
{
    Py_ssize_t index = PyNumber_AsSsize_t(integer, NULL);
    Py_ssize_t length = reader->whole->shape[reader->axis];
    if (index < -length || index >= length) {
        PyErr_Format(PyExc_IndexError, "the index %S is outside an axis of length %zd", integer,
                     length);
        return -1;
    }
    reader->offset += reader->whole_strides[reader->axis++] * (index < 0 ? index + length : index);
    return 0;
}

static int read_key(index_reader *reader, PyObject *key, Py_ssize_t unnamed_axes)
{
    if (key == Py_None)
        return add_axis(reader, 1, 0);
    if (key == Py_Ellipsis)
        return keep_axes(reader, unnamed_axes);
    return PySlice_Check(key) ? read_slice(reader, key) : read_integer(reader, key);
}

PyObject *array_index(array_object *self, PyObject *keys)
{
    Py_ssize_t key_count = PyTuple_Size(keys);
    Py_ssize_t named_axes = 0;
    Py_ssize_t ellipses = 0;
    if (key_count < 0)
        return NULL;
    for (Py_ssize_t i = 0; i < key_count; i++) {
        PyObject *key = PyTuple_GetItem(keys, i);
        if (key == Py_Ellipsis)
            ellipses++;
        else if (PySlice_Check(key) || PyLong_CheckExact(key))
            named_axes++;
        else if (key != Py_None)
            Py_RETURN_NONE;
    }
    int dimensions = self->layout.dimensions;
    if (ellipses > 1)
        return PyErr_Format(PyExc_IndexError, "an index can have only one ellipsis");
    if (named_axes > dimensions)
        return PyErr_Format(PyExc_IndexError, "%zd indices are too many for %d dimensions",
                            named_axes, dimensions);
    index_reader reader = {.whole = &self->layout, .layout = self->layout, .offset = self->offset};
    reader.layout.dimensions = 0;
    array_read_strides(self, reader.whole_strides);
    for (Py_ssize_t i = 0; i < key_count; i++)
        if (read_key(&reader, PyTuple_GetItem(keys, i), dimensions - named_axes) < 0)
            return NULL;
    if (keep_axes(&reader, dimensions - reader.axis) < 0)
        return NULL;
    return (PyObject *)array_create_view(self, &reader.layout, reader.offset, reader.strides,
                                         false);
}
