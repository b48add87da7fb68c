/* Turning Python values into operands. The usual ones are handled here, and all others, with most
 * refusals, by warpwatch._operands. */
#include "operands.h"

static PyTypeObject *numpy_array_type, *numpy_number_type, *transfer_type;
static PyObject *array_attribute, *transfer_attribute;

operand_list *operands_create(size_t capacity, size_t extra_bytes)
{
    void *memory = PyMem_Malloc(operands_bytes(capacity, extra_bytes));
    return memory ? operands_place(memory, capacity) : (operand_list *)PyErr_NoMemory();
}

static int convert_integer(const char *name, PyObject *object, operand *item)
{
    int overflow;
    long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
    item->type = PyBool_Check(object) ? WW_TYPE_BOOL : WW_TYPE_INT64;
    item->value = ww_argument_int(value);
    if (!overflow)
        return value == -1 && PyErr_Occurred() ? -1 : 0;
    PyObject *integer = PyNumber_Index(object);
    item->type = WW_TYPE_UINT64;
    item->value = ww_argument_uint(integer ? PyLong_AsUnsignedLongLong(integer) : 0);
    Py_XDECREF(integer);
    if (!PyErr_Occurred())
        return 0;
    PyErr_Clear();
    return core_refuse("`%s` is an integer that does not fit 64 bits\n"
                       "  where a float is meant, convert it with float()",
                       name);
}

int number_convert(const char *name, PyObject *object, operand *item)
{
    item->kind = OPERAND_NUMBER;
    if (PyIndex_Check(object))
        return convert_integer(name, object, item);
    double value = PyFloat_AsDouble(object);
    item->kind = OPERAND_PYTHON_FLOAT;
    item->type = WW_TYPE_FLOAT64;
    item->value = ww_argument_float(value);
    return value == -1 && PyErr_Occurred() ? -1 : 0;
}

static int convert_typed_number(operand *item, PyObject *object, ww_type type)
{
    int result = number_convert(item->name, object, item);
    item->kind = OPERAND_NUMBER;
    item->type = type;
    return result;
}

/* NumPy writes one letter only for elements that are aligned and in the host's byte order. */
static ww_type type_of_buffer(const Py_buffer *view)
{
    const char *format = view->format;
    if (!format || !format[0] || format[1])
        return WW_TYPE_BYTES;
    if (strchr("fde", format[0]))
        return type_find(KIND_FLOAT, view->itemsize);
    if (strchr("ilqhb", format[0]))
        return type_find(KIND_INT, view->itemsize);
    if (strchr("ILQHB", format[0]))
        return type_find(KIND_UINT, view->itemsize);
    return format[0] == '?' ? WW_TYPE_BOOL : WW_TYPE_BYTES;
}

/* Whether it took a view of plain numbers in C order. */
static bool view_numbers(operand *item, PyObject *object)
{
    if (PyObject_GetBuffer(object, &item->view, PyBUF_ND | PyBUF_FORMAT) < 0) {
        PyErr_Clear();
        item->view.obj = NULL;
        return false;
    }
    item->type = type_of_buffer(&item->view);
    if (item->type != WW_TYPE_BYTES)
        return true;
    PyBuffer_Release(&item->view);
    return false;
}

static int hold_array(operand *item, array_object *array, operand_kind kind)
{
    if (array->strides)
        return core_refuse("`%s` is not contiguous in C order, and kernels take no strided view\n"
                           "  pass its copy(), or in PyTorch its contiguous(), and assign that "
                           "back if it is an output",
                           item->name);
    if (array_store(array) < 0)
        return -1;
    array_layout *layout = &array->layout;
    item->kind = kind;
    item->type = layout->type;
    item->record = layout->record;
    item->held = Py_NewRef((PyObject *)array);
    item->view.buf = array_pointer(array);
    item->view.len = (Py_ssize_t)count_of(layout) * type_descriptions[layout->type].size_bytes;
    item->view.readonly = array->is_read_only;
    item->view.ndim = layout->dimensions;
    item->view.shape = layout->shape;
    return 0;
}

/* Takes a tuple of a number or bytes, its type, and for bytes a dtype or None. */
static int convert_described(operand *item, PyObject *described)
{
    PyObject *value, *record;
    int type;
    if (!PyArg_ParseTuple(described, "OiO", &value, &type, &record))
        return -1;
    if (!PyBytes_Check(value))
        return convert_typed_number(item, value, (ww_type)type);
    item->kind = OPERAND_BYTES;
    item->type = WW_TYPE_BYTES;
    item->held = Py_NewRef(described);
    item->record = record == Py_None ? NULL : record;
    item->value = ww_argument_bytes(PyBytes_AsString(value), (size_t)PyBytes_Size(value));
    return 0;
}

static int convert_in_python(operand *item, PyObject *object, device_object *device)
{
    static PyObject *convert;
    if (!core_import_once(&convert, "warpwatch._operands", "convert"))
        return -1;
    PyObject *converted = PyObject_CallFunction(convert, "OsO", object, item->name,
                                                device ? (PyObject *)device : Py_None);
    if (!converted)
        return -1;
    int result = 0;
    if (PyObject_TypeCheck(converted, array_type)) {
        array_object *array = (array_object *)converted;
        result = hold_array(item, array,
                            array->device->is_gpu ? OPERAND_DEVICE_ARRAY : OPERAND_HOST_ARRAY);
    } else {
        result = convert_described(item, converted);
    }
    Py_DECREF(converted);
    return result;
}

static int convert(operand *item, PyObject *object, device_object *device)
{
    if (PyLong_Check(object) || PyFloat_CheckExact(object))
        return number_convert(item->name, object, item);
    if (PyObject_TypeCheck(object, array_type))
        return hold_array(item, (array_object *)object, OPERAND_DEVICE_ARRAY);
    if (Py_IS_TYPE(object, numpy_array_type) && view_numbers(item, object)) {
        item->kind = OPERAND_HOST_ARRAY;
        return 0;
    }
    /* Durations are integers to NumPy, and show themselves as several bytes. */
    if (PyObject_TypeCheck(object, numpy_number_type) && view_numbers(item, object)) {
        if (item->view.ndim == 0)
            return convert_typed_number(item, object, item->type);
        PyBuffer_Release(&item->view);
    }
    if (object != Py_None)
        return convert_in_python(item, object, device);
    item->kind = OPERAND_NULL;
    item->type = WW_TYPE_BYTES;
    item->record = Py_None;
    item->value = ww_argument_pointer(NULL);
    return 0;
}

static int convert_marked(operand *item, PyObject *marked, device_object *device)
{
    PyObject *transfer = PyObject_GetAttr(marked, transfer_attribute);
    PyObject *object = transfer ? PyObject_GetAttr(marked, array_attribute) : NULL;
    int result = object ? convert(item, object, device) : -1;
    if (result == 0)
        item->transfer = (ww_transfer)PyLong_AsLong(transfer);
    Py_XDECREF(transfer);
    Py_XDECREF(object);
    if (result == 0 && !operand_is_array(item))
        return core_refuse("`%s` is not an array, so In, Out and InOut do not apply", item->name);
    if (result == 0 && item->view.readonly && item->transfer != WW_TRANSFER_IN)
        return core_refuse("`%s` is read-only, so it cannot be an output", item->name);
    return result;
}

int operands_add(operand_list *list, const char *name, PyObject *object, device_object *device)
{
    operand *item = &list->items[list->count++];
    *item = (operand){.name = name};
    if (PyObject_TypeCheck(object, transfer_type))
        return convert_marked(item, object, device);
    return convert(item, object, device);
}

static int bind_host_array(operand *item, device_object *device)
{
    const Py_buffer *view = &item->view;
    if (item->transfer != WW_TRANSFER_OUT && upload_note(item->name, view->buf, view->len) < 0)
        return -1;
    size_t count = (size_t)(view->len / type_descriptions[item->type].size_bytes);
    bool is_const = view->readonly && item->transfer == WW_TRANSFER_AUTO;
    ww_transfer transfer = is_const ? WW_TRANSFER_CONST : item->transfer;
    return core_check(
        ww_array_wrap_host(device->handle, item->type, count, view->buf, transfer, &item->array));
}

static int bind_device_array(operand *item, device_object *device)
{
    array_object *array = (array_object *)item->held;
    if (array->device != device)
        return core_refuse("`%s` is on %U, but the work runs on %U\n"
                           "  move it with warpwatch.asarray(%s, device=\"%U\")",
                           item->name, array->device->label, device->label, item->name,
                           device->label);
    if (array_begin_use(array) < 0)
        return -1;
    item->array = array_handle(array);
    return 0;
}

int operands_bind(operand_list *list, device_object *device)
{
    if (device_check(device) < 0)
        return -1;
    list->device = device;
    for (operand *item = list->items; item < list->items + list->count; item++) {
        if (!operand_is_array(item))
            continue;
        bool is_host = item->kind == OPERAND_HOST_ARRAY;
        if ((is_host ? bind_host_array(item, device) : bind_device_array(item, device)) < 0)
            return -1;
        item->value = ww_argument_array(item->array);
    }
    return 0;
}

int operands_release(operand_list *list, bool has_waited)
{
    for (operand *item = list->items; item < list->items + list->count; item++) {
        if (item->kind == OPERAND_HOST_ARRAY)
            ww_array_free(item->array);
        else if (item->array)
            array_end_use((array_object *)item->held, has_waited);
        if (item->view.obj)
            PyBuffer_Release(&item->view);
        Py_XDECREF(item->held);
    }
    if (list->device)
        lifetime_collect(list->device);
    return PyErr_Occurred() ? -1 : 0;
}

int operands_free(operand_list *list, bool has_waited)
{
    int outcome = list ? operands_release(list, has_waited) : -1;
    PyMem_Free(list);
    return outcome;
}

int operands_add_to_module(PyObject *Py_UNUSED(module))
{
    const struct {
        PyTypeObject **type;
        const char *module_name, *name;
    } imports[] = {
        {&numpy_array_type, "numpy", "ndarray"},
        {&numpy_number_type, "numpy", "number"},
        {&transfer_type, "warpwatch._transfer", "Transfer"},
    };
    for (size_t i = 0; i < COUNT_OF(imports); i++) {
        *imports[i].type = (PyTypeObject *)core_import(imports[i].module_name, imports[i].name);
        if (!*imports[i].type)
            return -1;
    }
    array_attribute = PyUnicode_InternFromString("array");
    transfer_attribute = PyUnicode_InternFromString("_transfer");
    return array_attribute && transfer_attribute ? 0 : -1;
}
