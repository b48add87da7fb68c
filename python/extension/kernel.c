/* The Kernel type: compiling, and the path of a call. */
#include "operands.h"

#include <structmember.h>

/* Calls with no dictionary of keywords, which is most of a launch's cost in Python. This joined the
 * limited API in 3.12 unchanged. Under 3.11 the package's subclass is called through tp_call. */
#define VECTORCALL_FLAG (1UL << 11)
#define VECTORCALL_COUNT(count_and_flag) ((Py_ssize_t)((count_and_flag) & (SIZE_MAX >> 1)))

typedef struct kernel_object {
    PyObject ob_base;
    ww_kernel *handle; /* NULL until it is compiled */
    device_object *device;
    size_t parameter_count;
    PyObject *(*vectorcall)(PyObject *, PyObject *const *, size_t, PyObject *);
} kernel_object;

enum { GRID, BLOCK, SHARED, KEYWORD_COUNT };

static PyTypeObject *kernel_type;
static PyObject *keyword_names[KEYWORD_COUNT];

static PyObject *kernel_vectorcall(PyObject *self, PyObject *const *values, size_t count_and_flag,
                                   PyObject *names);

ww_kernel *core_kernel(PyObject *kernel)
{
    if (PyObject_TypeCheck(kernel, kernel_type) && ((kernel_object *)kernel)->handle)
        return ((kernel_object *)kernel)->handle;
    core_refuse("a compiled Kernel is needed");
    return NULL;
}

static void kernel_free(kernel_object *self)
{
    if (self->handle && !self->device->is_inherited) {
        /* Unloading waits for the GPU. */
        PyThreadState *saved_thread = PyEval_SaveThread();
        ww_kernel_free(self->handle);
        PyEval_RestoreThread(saved_thread);
    }
    core_free_object((PyObject *)self);
}

const char **core_list_texts(PyObject *tuple)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    const char **texts = count < 0 ? NULL : PyMem_Calloc((size_t)count + 1, sizeof *texts);
    if (!texts)
        return count < 0 ? NULL : (const char **)PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "y", &texts[i])) {
            PyMem_Free((void *)texts);
            return NULL;
        }
    }
    return texts;
}

static ww_status build(const char *form, ww_device *device, const char *text, const char *name,
                       const ww_compile_options *options, ww_kernel **kernel)
{
    if (strcmp(form, "image") == 0)
        return ww_kernel_load_file(device, text, name, kernel);
    if (strcmp(form, "file") == 0)
        return ww_kernel_compile_file(device, text, name, options, kernel);
    return ww_kernel_compile(device, text, name, options, kernel);
}

static PyObject *kernel_compile(kernel_object *self, PyObject *arguments)
{
    PyObject *device_name, *tuples[3];
    const char *form, *text, *name;
    int fast_math;
    if (!PyArg_ParseTuple(arguments, "OsyzOOOp", &device_name, &form, &text, &name, &tuples[0],
                          &tuples[1], &tuples[2], &fast_math))
        return NULL;
    device_object *device = device_from_object(device_name);
    if (!device || device_check(device) < 0)
        return NULL;
    const char **lists[3] = {NULL};
    for (size_t i = 0; i < COUNT_OF(lists) && !PyErr_Occurred(); i++)
        lists[i] = core_list_texts(tuples[i]);
    ww_kernel *handle = NULL;
    if (!PyErr_Occurred()) {
        ww_compile_options options = {sizeof options, lists[0], lists[1], lists[2], fast_math};
        core_check(WITHOUT_GIL(build(form, device->handle, text, name, &options, &handle)));
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        PyMem_Free((void *)lists[i]);
    if (handle && self->handle) {
        ww_kernel_free(handle);
        core_refuse("a Kernel is compiled only once");
    }
    if (PyErr_Occurred())
        return NULL;
    self->handle = handle;
    self->device = device;
    self->parameter_count = ww_kernel_parameter_count(handle);
    self->vectorcall = kernel_vectorcall;
    return PyUnicode_DecodeFSDefault(ww_kernel_warnings(handle));
}

/* -1, with no exception set, for anything but an integer from 0 up. */
static Py_ssize_t read_count(PyObject *object)
{
    Py_ssize_t count =
        PyLong_CheckExact(object) ? PyLong_AsSsize_t(object) : PyNumber_AsSsize_t(object, NULL);
    if (count >= 0)
        return count;
    PyErr_Clear();
    return -1;
}

static int read_extent(const char *name, PyObject *object, uint32_t extent[3])
{
    if (!object || object == Py_None)
        return 0;
    Py_ssize_t plain = PyLong_CheckExact(object) ? read_count(object) : 0;
    extent[0] = (uint32_t)plain;
    if (plain >= 1 && plain <= UINT32_MAX)
        return 0;
    bool is_sequence = PyTuple_Check(object) || PyList_Check(object);
    Py_ssize_t axes = is_sequence ? PySequence_Size(object) : 1;
    bool fits = axes >= 1 && axes <= 3;
    for (Py_ssize_t axis = 0; fits && axis < axes; axis++) {
        PyObject *item = is_sequence ? PySequence_GetItem(object, axis) : Py_NewRef(object);
        if (!item)
            return -1;
        Py_ssize_t count = read_count(item);
        Py_DECREF(item);
        fits = count >= 1 && count <= UINT32_MAX;
        extent[axis] = (uint32_t)count;
    }
    if (fits)
        return 0;
    return core_refuse("`%s` must be one to three positive 32-bit integers, not %R", name, object);
}

int core_launch_options(PyObject *grid, PyObject *block, PyObject *shared,
                        ww_launch_options *options)
{
    *options = (ww_launch_options){.size = sizeof *options};
    if (read_extent("grid", grid, options->grid) < 0 ||
        read_extent("block", block, options->block) < 0)
        return -1;
    Py_ssize_t shared_bytes = shared && shared != Py_None ? read_count(shared) : 0;
    if (shared_bytes < 0)
        return core_refuse("`shared` must be a number of bytes, not %R", shared);
    options->shared_bytes = (size_t)shared_bytes;
    return 0;
}

static int read_keyword(PyObject *name, PyObject *value, PyObject *shape[KEYWORD_COUNT])
{
    /* Names written in a call are interned, so the second search is seldom needed. */
    size_t i = 0;
    while (i < KEYWORD_COUNT && name != keyword_names[i])
        i++;
    for (size_t other = 0; i == KEYWORD_COUNT && other < KEYWORD_COUNT; other++)
        i = PyUnicode_Compare(name, keyword_names[other]) == 0 ? other : i;
    if (i == KEYWORD_COUNT)
        return core_refuse("a launch takes grid=, block= and shared=, not %S=\n"
                           "  give the kernel's arguments by position",
                           name);
    shape[i] = value;
    return 0;
}

/* C checks plain numbers against plain parameters. Records need their dtype. */
static int check_record(PyObject *kernel, size_t index, const operand *item)
{
    ww_kernel *handle = ((kernel_object *)kernel)->handle;
    if (!item->record &&
        (!operand_is_array(item) || ww_kernel_parameter_type(handle, index) != WW_TYPE_BYTES))
        return 0;
    if (item->kind == OPERAND_NULL)
        return 0;
    PyObject *element = item->record ? Py_NewRef(item->record) : PyLong_FromLong(item->type);
    PyObject *done = PyObject_CallMethod(kernel, "_check_record", "nN", (Py_ssize_t)index, element);
    Py_XDECREF(done);
    return done ? 0 : -1;
}

static int check_count(kernel_object *self, Py_ssize_t count)
{
    if ((size_t)count == self->parameter_count)
        return 0;
    Py_XDECREF(PyObject_CallMethod((PyObject *)self, "_refuse_count", "n", count));
    return -1;
}

/* The list's `extra` gets the arguments. */
static int convert(kernel_object *self, PyObject *const *objects, operand_list *list)
{
    for (size_t i = 0; i < self->parameter_count; i++) {
        const char *name = ww_kernel_parameter_name(self->handle, i);
        if (operands_add(list, name, objects[i], self->device) < 0 ||
            check_record((PyObject *)self, i, &list->items[i]) < 0)
            return -1;
    }
    if (operands_bind(list, self->device) < 0)
        return -1;
    for (size_t i = 0; i < list->count; i++)
        ((ww_argument *)list->extra)[i] = list->items[i].value;
    return 0;
}

/* `objects` has room for the kernel's parameters. */
static int unpack(kernel_object *self, PyObject *tuple, PyObject **objects)
{
    Py_ssize_t count = core_kernel((PyObject *)self) ? PyTuple_Size(tuple) : -1;
    if (count < 0 || check_count(self, count) < 0)
        return -1;
    for (Py_ssize_t i = 0; i < count; i++)
        objects[i] = PyTuple_GetItem(tuple, i);
    return 0;
}

operand_list *core_arguments_convert(PyObject *kernel, PyObject *tuple)
{
    kernel_object *self = (kernel_object *)kernel;
    PyObject *objects[self->parameter_count + 1];
    if (unpack(self, tuple, objects) < 0)
        return NULL;
    operand_list *list = operands_create(self->parameter_count, sizeof(ww_argument));
    if (list && convert(self, objects, list) == 0)
        return list;
    operands_free(list, true);
    return NULL;
}

/* There is an object for each parameter. */
static PyObject *launch(kernel_object *self, PyObject *const *objects,
                        PyObject *const shape[KEYWORD_COUNT])
{
    _Alignas(operand_list) char room[operands_bytes(self->parameter_count, sizeof(ww_argument))];
    operand_list *list = operands_place(room, self->parameter_count);
    ww_launch_options options;
    if (core_launch_options(shape[GRID], shape[BLOCK], shape[SHARED], &options) < 0 ||
        convert(self, objects, list) < 0) {
        operands_release(list, true);
        return NULL;
    }
    ww_status status =
        WITHOUT_GIL(ww_kernel_launch(self->handle, &options, list->extra, list->count));
    if (status == WW_ERROR_ARGUMENT && strstr(ww_last_error(), "is read-only"))
        core_refuse("%s\n  make the parameter a pointer to const, or pass a host array as "
                    "warpwatch.In(array)",
                    ww_last_error());
    else if (status != WW_OK)
        core_raise(status);
    return operands_release(list, false) < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *kernel_call(kernel_object *self, PyObject *tuple, PyObject *keywords)
{
    PyObject *shape[KEYWORD_COUNT] = {NULL}, *name, *value;
    for (Py_ssize_t position = 0; keywords && PyDict_Next(keywords, &position, &name, &value);)
        if (read_keyword(name, value, shape) < 0)
            return NULL;
    PyObject *objects[self->parameter_count + 1];
    return unpack(self, tuple, objects) < 0 ? NULL : launch(self, objects, shape);
}

static PyObject *kernel_vectorcall(PyObject *self, PyObject *const *values, size_t count_and_flag,
                                   PyObject *names)
{
    Py_ssize_t count = VECTORCALL_COUNT(count_and_flag);
    Py_ssize_t name_count = names ? PyTuple_Size(names) : 0;
    PyObject *shape[KEYWORD_COUNT] = {NULL};
    for (Py_ssize_t i = 0; i < name_count; i++)
        if (read_keyword(PyTuple_GetItem(names, i), values[count + i], shape) < 0)
            return NULL;
    kernel_object *kernel = (kernel_object *)self;
    return check_count(kernel, count) < 0 ? NULL : launch(kernel, values, shape);
}

static PyObject *kernel_name(PyObject *self, void *Py_UNUSED(closure))
{
    ww_kernel *handle = core_kernel(self);
    return handle ? PyUnicode_FromFormat("%s", ww_kernel_name(handle)) : NULL;
}

static PyObject *kernel_device(PyObject *self, void *Py_UNUSED(closure))
{
    return core_kernel(self) ? Py_NewRef((PyObject *)((kernel_object *)self)->device) : NULL;
}

static PyObject *kernel_parameters(PyObject *self, void *Py_UNUSED(closure))
{
    ww_kernel *handle = core_kernel(self);
    size_t count = handle ? ww_kernel_parameter_count(handle) : 0;
    PyObject *names = handle ? PyTuple_New((Py_ssize_t)count) : NULL;
    for (size_t i = 0; names && i < count; i++) {
        PyObject *name = PyUnicode_FromFormat("%s", ww_kernel_parameter_name(handle, i));
        if (!name || PyTuple_SetItem(names, (Py_ssize_t)i, name) < 0)
            Py_CLEAR(names);
    }
    return names;
}

/* One byte for each of the parameter's, or of the thing that it points to: the type there. */
static PyObject *kernel_byte_types(PyObject *self, PyObject *position)
{
    ww_kernel *handle = core_kernel(self);
    size_t index = handle ? PyLong_AsSize_t(position) : 0;
    if (PyErr_Occurred())
        return NULL;
    size_t size_bytes = ww_kernel_parameter_size(handle, index);
    PyObject *types = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size_bytes);
    for (size_t offset = 0; types && offset < size_bytes; offset++)
        PyBytes_AsString(types)[offset] = (char)ww_kernel_parameter_type_at(handle, index, offset);
    return types;
}

static PyGetSetDef properties[] = {
    {"name", kernel_name, NULL, "The kernel's name in its source.", NULL},
    {"device", kernel_device, NULL, "The Device that it runs on.", NULL},
    {"parameters", kernel_parameters, NULL, "The names of its parameters.", NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"_compile", AS_METHOD(kernel_compile), METH_VARARGS, NULL},
    {"_byte_types", kernel_byte_types, METH_O, NULL},
    {0},
};

static PyMemberDef members[] = {
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(kernel_object, vectorcall), READONLY, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_members, members},
    {Py_tp_new, PyType_GenericNew},
    {Py_tp_dealloc, kernel_free},
    {Py_tp_call, kernel_call},
    {Py_tp_getset, properties},
    {Py_tp_methods, methods},
    {0},
};

static PyType_Spec specification = {"warpwatch._core.Kernel", sizeof(kernel_object), 0,
                                    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | VECTORCALL_FLAG,
                                    slots};

int kernel_add_to_module(PyObject *module)
{
    static const char *const names[] = {[GRID] = "grid", [BLOCK] = "block", [SHARED] = "shared"};
    for (size_t i = 0; i < KEYWORD_COUNT; i++) {
        keyword_names[i] = PyUnicode_InternFromString(names[i]);
        if (!keyword_names[i])
            return -1;
    }
    kernel_type = core_add_type(module, &specification);
    return kernel_type ? 0 : -1;
}
