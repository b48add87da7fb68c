/* Pinned host memory, as an object with the buffer protocol. */
#include "array.h"

typedef struct pinned_object {
    PyObject ob_base;
    device_object *device;
    void *memory;
    Py_ssize_t size_bytes;
    struct pinned_object *next;
} pinned_object;

static pinned_object *first_pinned;

bool pinned_contains(const void *address)
{
    for (const pinned_object *pinned = first_pinned; pinned; pinned = pinned->next)
        if ((uintptr_t)address - (uintptr_t)pinned->memory < (size_t)pinned->size_bytes)
            return true;
    return false;
}

static PyObject *pinned_create(PyTypeObject *type, PyObject *arguments,
                               PyObject *Py_UNUSED(keywords))
{
    PyObject *name;
    Py_ssize_t size_bytes;
    if (!PyArg_ParseTuple(arguments, "On", &name, &size_bytes))
        return NULL;
    device_object *device = device_from_object(name);
    if (!device || device_check(device) < 0)
        return NULL;
    void *memory;
    ww_status status = WITHOUT_GIL(ww_pinned_allocate(device->handle, (size_t)size_bytes, &memory));
    if (status != WW_OK)
        return core_raise(status);
    pinned_object *self = (pinned_object *)PyType_GenericAlloc(type, 0);
    if (!self) {
        ww_pinned_free(device->handle, memory);
        return NULL;
    }
    self->device = device;
    self->memory = memory;
    self->size_bytes = size_bytes;
    self->next = first_pinned;
    first_pinned = self;
    return (PyObject *)self;
}

static void pinned_free(pinned_object *self)
{
    pinned_object **link = &first_pinned;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    if (!self->device->is_inherited) {
        /* The driver waits for the GPU. */
        PyThreadState *saved_thread = PyEval_SaveThread();
        ww_pinned_free(self->device->handle, self->memory);
        PyEval_RestoreThread(saved_thread);
    }
    core_free_object((PyObject *)self);
}

static int pinned_get_buffer(pinned_object *self, Py_buffer *view, int flags)
{
    return PyBuffer_FillInfo(view, (PyObject *)self, self->memory, self->size_bytes, 0, flags);
}

static PyType_Slot slots[] = {
    {Py_tp_new, pinned_create},
    {Py_tp_dealloc, pinned_free},
    {Py_bf_getbuffer, pinned_get_buffer},
    {0},
};

static PyType_Spec specification = {"warpwatch._core.PinnedMemory", sizeof(pinned_object), 0,
                                    Py_TPFLAGS_DEFAULT, slots};

int pinned_add_to_module(PyObject *module)
{
    return core_add_type(module, &specification) ? 0 : -1;
}
