/* Devices: one shared handle for each, and the default one. */
#include "device.h"

#include "array.h"

#include <pthread.h>

static PyTypeObject *device_type;
static PyObject *devices_by_name;
static device_object *first_device;
static device_object *default_device;

device_object *device_first(void)
{
    return first_device;
}

static device_object *find_open(bool is_gpu, int index)
{
    device_object *device = first_device;
    while (device && (device->is_gpu != is_gpu || device->index != index))
        device = device->next;
    return device;
}

/* Takes the handle. Several names, and several threads, may have opened one device. */
static device_object *share(ww_device *handle)
{
    int64_t index = 0;
    ww_device_property(handle, WW_PROPERTY_INDEX, &index);
    bool is_gpu = strcmp(ww_device_kind(handle), "cuda") == 0;
    device_object *known = find_open(is_gpu, (int)index);
    if (known) {
        ww_device_close(handle);
        return known;
    }
    PyObject *label = PyUnicode_FromFormat(is_gpu ? "cuda:%d" : "cpu", (int)index);
    device_object *device = label ? (device_object *)PyType_GenericAlloc(device_type, 0) : NULL;
    if (!device) {
        Py_XDECREF(label);
        ww_device_close(handle);
        return NULL;
    }
    device->handle = handle;
    device->index = (int)index;
    device->is_gpu = is_gpu;
    device->label = label;
    device->next = first_device;
    first_device = device;
    return device;
}

static int warn_of_fallback(const ww_device *handle)
{
    static PyObject *category;
    const char *reason = ww_device_fallback_reason(handle);
    if (!reason)
        return 0;
    if (!core_import_once(&category, "warpwatch._errors", "FallbackWarning"))
        return -1;
    return PyErr_WarnFormat(category, 1,
                            "the CPU stands in for a GPU: %s\n"
                            "  choose the device \"cpu\" to accept that, or \"cuda\" to refuse it, "
                            "with warpwatch.set_device() or WARPWATCH_DEVICE",
                            reason);
}

static device_object *open_device(const char *name)
{
    ww_device *handle = NULL;
    ww_status status = WITHOUT_GIL(ww_device_open(name, &handle));
    if (status != WW_OK)
        return (device_object *)core_raise(status);
    if (warn_of_fallback(handle) < 0) {
        ww_device_close(handle);
        return NULL;
    }
    return share(handle);
}

static device_object *device_from_name(PyObject *name)
{
    device_object *device = (device_object *)PyDict_GetItemWithError(devices_by_name, name);
    const char *text = NULL;
    if (device || PyErr_Occurred() || !PyArg_Parse(name, "s", &text))
        return device;
    device = open_device(text);
    return device && PyDict_SetItem(devices_by_name, name, (PyObject *)device) == 0 ? device : NULL;
}

device_object *device_from_object(PyObject *object)
{
    if (!object || object == Py_None) {
        device_object *device = default_device ? default_device : open_device(NULL);
        /* Another thread may have chosen while this one was opening. */
        if (!default_device)
            default_device = device;
        return device;
    }
    if (Py_IS_TYPE(object, device_type))
        return (device_object *)object;
    if (PyUnicode_Check(object))
        return device_from_name(object);
    core_refuse("a device is \"auto\", \"cpu\", \"cuda\", \"cuda:N\" or a Device, not %R", object);
    return NULL;
}

device_object *device_from_index(bool is_gpu, int index)
{
    device_object *device = find_open(is_gpu, index);
    if (device)
        return device;
    char name[32];
    PyOS_snprintf(name, sizeof name, "cuda:%d", index);
    return open_device(is_gpu ? name : "cpu");
}

int device_check(const device_object *device)
{
    if (!device->is_inherited)
        return 0;
    PyObject *type = core_import("warpwatch._errors", "DeviceError");
    if (type)
        PyErr_Format(type,
                     "%U was opened before this process was forked, and CUDA does not survive a "
                     "fork\n  start the process with multiprocessing.get_context(\"spawn\")",
                     device->label);
    Py_XDECREF(type);
    return -1;
}

ww_device *core_device(PyObject *device)
{
    device_object *found = device_from_object(device);
    return found && device_check(found) == 0 ? found->handle : NULL;
}

static void mark_inherited(void)
{
    for (device_object *device = first_device; device; device = device->next)
        device->is_inherited = device->is_gpu;
}

static PyObject *device_label(device_object *self)
{
    return Py_NewRef(self->label);
}

static PyObject *device_repr(device_object *self)
{
    return PyUnicode_FromFormat("<warpwatch.Device %U, %s>", self->label,
                                ww_device_name(self->handle));
}

static PyObject *device_kind(device_object *self, void *Py_UNUSED(closure))
{
    return PyUnicode_FromString(ww_device_kind(self->handle));
}

static PyObject *device_name(device_object *self, void *Py_UNUSED(closure))
{
    return PyUnicode_FromFormat("%s", ww_device_name(self->handle));
}

static PyObject *device_index(device_object *self, void *Py_UNUSED(closure))
{
    return PyLong_FromLong(self->index);
}

static PyObject *release_idle_memory(device_object *self, PyObject *Py_UNUSED(arguments))
{
    /* Arrays that other libraries were given reach the pool only now. */
    if (lifetime_synchronize(self) < 0)
        return NULL;
    ww_status status = WITHOUT_GIL(ww_device_release_idle_memory(self->handle));
    return status == WW_OK ? Py_NewRef(Py_None) : core_raise(status);
}

static PyObject *get_device(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *name = NULL;
    if (!PyArg_ParseTuple(arguments, "|O:get_device", &name))
        return NULL;
    return Py_XNewRef((PyObject *)device_from_object(name));
}

static PyObject *set_device(PyObject *Py_UNUSED(module), PyObject *name)
{
    device_object *device = device_from_object(name);
    if (!device)
        return NULL;
    default_device = device;
    Py_RETURN_NONE;
}

static PyGetSetDef properties[] = {
    {"kind", (getter)device_kind, NULL, "\"cuda\" or \"cpu\".", NULL},
    {"name", (getter)device_name, NULL, "The model.", NULL},
    {"index", (getter)device_index, NULL, "The N of cuda:N, and 0 on the CPU.", NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"release_idle_memory", AS_METHOD(release_idle_memory), METH_NOARGS,
     "release_idle_memory($self, /)\n--\n\n"
     "Waits for all work, and gives back the memory that is kept from freed arrays."},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "A CUDA GPU, or the CPU running the same kernels. get_device() gives one."},
    {Py_tp_str, device_label},
    {Py_tp_repr, device_repr},
    {Py_tp_getset, properties},
    {Py_tp_methods, methods},
    {0},
};

static PyType_Spec specification = {"warpwatch.Device", sizeof(device_object), 0,
                                    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};

PyMethodDef device_functions[] = {
    {"get_device", get_device, METH_VARARGS,
     "get_device(name=None, /)\n--\n\nThe device of this name, or else the default one."},
    {"set_device", set_device, METH_O,
     "set_device(device, /)\n--\n\nChooses the default device, for all threads."},
    {0},
};

int device_add_to_module(PyObject *module)
{
    device_type = core_add_type(module, &specification);
    devices_by_name = device_type ? PyDict_New() : NULL;
    if (!devices_by_name)
        return -1;
    pthread_atfork(NULL, NULL, mark_inherited);
    return 0;
}
