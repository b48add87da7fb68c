/* DLPack capsules, in both directions. The structs follow version 1 of its binary interface. */
#include "array.h"

#include <stdlib.h>

enum { PLACE_CPU = 1, PLACE_CUDA = 2, PLACE_PINNED = 3, PLACE_MANAGED = 13 };
enum { FLAG_READ_ONLY = 1, FLAG_COPIED = 2 };

typedef struct tensor {
    char *data;
    int32_t place;
    int32_t device_index;
    int32_t dimensions;
    uint8_t kind;
    uint8_t bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL for C order */
    uint64_t offset_bytes;
} tensor;

typedef struct legacy_tensor {
    tensor tensor;
    void *context;
    void (*release)(struct legacy_tensor *);
} legacy_tensor;

typedef struct versioned_tensor {
    uint32_t major, minor;
    void *context;
    void (*release)(struct versioned_tensor *);
    uint64_t flags;
    tensor tensor;
} versioned_tensor;

typedef struct exported_tensor {
    union {
        legacy_tensor legacy;
        versioned_tensor versioned;
    } as;
    int64_t shape[MOST_DIMENSIONS];
    int64_t strides[MOST_DIMENSIONS];
} exported_tensor;

static const char legacy_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

/* A consumer may call this from any thread, and after the interpreter has ended. */
static void release_export(void *export, PyObject *array)
{
    free(export);
    if (!Py_IsInitialized())
        return;
    PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF(array);
    PyGILState_Release(state);
}

static void release_legacy(legacy_tensor *export)
{
    release_export(export, export->context);
}

static void release_versioned(versioned_tensor *export)
{
    release_export(export, export->context);
}

/* A consumer that takes the tensor renames the capsule. */
static void free_capsule(PyObject *capsule)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (PyCapsule_IsValid(capsule, legacy_name)) {
        legacy_tensor *managed = PyCapsule_GetPointer(capsule, legacy_name);
        if (managed->release)
            managed->release(managed);
    } else if (PyCapsule_IsValid(capsule, versioned_name)) {
        versioned_tensor *managed = PyCapsule_GetPointer(capsule, versioned_name);
        if (managed->release)
            managed->release(managed);
    }
    PyErr_Restore(type, value, traceback);
}

static tensor describe(const array_object *array, exported_tensor *export)
{
    const array_layout *layout = &array->layout;
    uint64_t stride = 1;
    for (int axis = layout->dimensions - 1; axis >= 0; axis--) {
        export->shape[axis] = layout->shape[axis];
        export->strides[axis] = array->strides ? array->strides[axis] : (int64_t)stride;
        stride *= (uint64_t)layout->shape[axis];
    }
    return (tensor){
        .data = array_pointer(array),
        .place = array->device->is_gpu ? PLACE_CUDA : PLACE_CPU,
        .device_index = array->device->index,
        .dimensions = layout->dimensions,
        .kind = layout->record ? KIND_COMPLEX : type_descriptions[layout->type].kind,
        .bits = (uint8_t)(layout->item_bytes * 8),
        .lanes = 1,
        .shape = export->shape,
        .strides = export->strides,
    };
}

static PyObject *export_capsule(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *array;
    int is_versioned, is_copy;
    if (!PyArg_ParseTuple(arguments, "O!pp", array_type, &array, &is_versioned, &is_copy))
        return NULL;
    exported_tensor *export = malloc(sizeof *export);
    if (!export)
        return PyErr_NoMemory();
    tensor described = describe(array, export);
    uint64_t flags = (array->is_read_only ? FLAG_READ_ONLY : 0) | (is_copy ? FLAG_COPIED : 0);
    if (is_versioned)
        export->as.versioned = (versioned_tensor){1, 0, array, release_versioned, flags, described};
    else
        export->as.legacy = (legacy_tensor){described, array, release_legacy};
    PyObject *capsule =
        PyCapsule_New(export, is_versioned ? versioned_name : legacy_name, free_capsule);
    if (capsule)
        Py_INCREF((PyObject *)array);
    else
        free(export);
    return capsule;
}

static bool is_in_c_order(const tensor *given)
{
    bool fits = true;
    uint64_t stride = 1;
    for (int axis = given->dimensions - 1; given->strides && axis >= 0; axis--) {
        if (given->shape[axis] == 0)
            return true;
        fits &= given->shape[axis] == 1 || (uint64_t)given->strides[axis] == stride;
        stride *= (uint64_t)given->shape[axis];
    }
    return fits;
}

/* The caller releases layout->record. */
static int read_layout(const tensor *given, PyObject *name, array_layout *layout)
{
    static PyObject *dtype;
    layout->record = NULL;
    layout->item_bytes = given->bits / 8;
    layout->type = type_find((number_kind)given->kind, layout->item_bytes);
    bool is_complex = given->kind == KIND_COMPLEX && (given->bits == 64 || given->bits == 128);
    if ((layout->type == WW_TYPE_BYTES && !is_complex) || given->lanes != 1 || given->bits % 8)
        return core_refuse("`%U` has a type that kernels cannot take (DLPack code %d, %d bits)",
                           name, given->kind, given->bits * given->lanes);
    if (given->dimensions > MOST_DIMENSIONS)
        return core_refuse("`%U` has more than %d dimensions", name, MOST_DIMENSIONS);
    if (is_complex && !is_in_c_order(given))
        return core_refuse("`%U` is not contiguous in C order\n  pass a copy that is, as from "
                           "cupy.ascontiguousarray() or PyTorch's .contiguous()",
                           name);
    layout->dimensions = given->dimensions;
    for (int axis = 0; axis < given->dimensions; axis++)
        layout->shape[axis] = given->shape[axis];
    if (!is_complex)
        return 0;
    if (core_import_once(&dtype, "numpy", "dtype"))
        layout->record = PyObject_CallFunction(dtype, "s", given->bits == 64 ? "c8" : "c16");
    return layout->record ? 0 : -1;
}

static PyObject *borrow_tensor(const tensor *given, PyObject *name, PyObject *owner,
                               PyObject *streams, bool is_read_only)
{
    bool is_gpu = given->place == PLACE_CUDA || given->place == PLACE_MANAGED;
    if (!is_gpu && given->place != PLACE_CPU && given->place != PLACE_PINNED) {
        core_refuse("`%U` is neither on the host nor on a CUDA GPU (DLPack device type %d)", name,
                    given->place);
        return NULL;
    }
    array_layout layout;
    device_object *device = device_from_index(is_gpu, is_gpu ? given->device_index : 0);
    if (!device || read_layout(given, name, &layout) < 0)
        return NULL;
    char *data = given->data ? given->data + given->offset_bytes : NULL;
    const Py_ssize_t *strides = is_in_c_order(given) ? NULL : given->strides;
    array_object *array = array_borrow_strided(device, data, &layout, strides, owner,
                                               is_gpu ? streams : Py_None, is_read_only);
    Py_XDECREF(layout.record);
    return (PyObject *)array;
}

/* The tensor passes to a capsule of ours, which releases it when the Array is done with it. */
static PyObject *import_capsule(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule, *name, *streams;
    int is_read_only;
    if (!PyArg_ParseTuple(arguments, "OUOp", &capsule, &name, &streams, &is_read_only))
        return NULL;
    bool is_versioned = PyCapsule_IsValid(capsule, versioned_name);
    if (!is_versioned && !PyCapsule_IsValid(capsule, legacy_name)) {
        core_refuse("`%U` gave %R, not an unused DLPack capsule", name, capsule);
        return NULL;
    }
    const char *capsule_name = is_versioned ? versioned_name : legacy_name;
    void *managed = PyCapsule_GetPointer(capsule, capsule_name);
    const versioned_tensor *versioned = managed;
    if (is_versioned && versioned->major != 1) {
        core_refuse("`%U` uses DLPack %u, and warpwatch reads version 1", name, versioned->major);
        return NULL;
    }
    PyObject *owner = PyCapsule_New(managed, capsule_name, free_capsule);
    if (!owner)
        return NULL;
    PyCapsule_SetName(capsule, is_versioned ? "used_dltensor_versioned" : "used_dltensor");
    const tensor *given = is_versioned ? &versioned->tensor : &((legacy_tensor *)managed)->tensor;
    is_read_only |= is_versioned && (versioned->flags & FLAG_READ_ONLY);
    PyObject *array = borrow_tensor(given, name, owner, streams, is_read_only);
    Py_DECREF(owner);
    return array;
}

PyMethodDef dlpack_functions[] = {
    {"export_capsule", export_capsule, METH_VARARGS, NULL},
    {"import_capsule", import_capsule, METH_VARARGS, NULL},
    {0},
};
