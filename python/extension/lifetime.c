/* Memory that other libraries share: the order of streams, and how long it stays alive. */
#include "array.h"
#include "evaluation.h"

/* One wait for the whole GPU serves this many exported arrays, or this much memory. */
enum { MOST_RETIRED_ARRAYS = 64, MOST_RETIRED_BYTES = 128 << 20 };

/* Owners of memory, and an event that follows the last work on it. */
typedef struct held_batch {
    PyObject *owners;
    ww_timer *timer;
    struct held_batch *next;
} held_batch;

typedef struct retired_array {
    graph_value *exported;
    struct retired_array *next;
} retired_array;

static int order_streams(const array_object *root, bool is_before)
{
    device_object *device = root->device;
    PyObject *streams = PyObject_CallFunction(root->streams, "i", device->index);
    int result = streams && PyTuple_Size(streams) >= 0 ? 0 : -1;
    for (Py_ssize_t i = 0; result == 0 && i < PyTuple_Size(streams); i++) {
        void *other = PyLong_AsVoidPtr(PyTuple_GetItem(streams, i));
        if (PyErr_Occurred())
            result = -1;
        else if (is_before)
            result = core_check(ww_stream_follow(device->handle, NULL, other));
        else
            result = core_check(ww_stream_follow(device->handle, other, NULL));
    }
    Py_XDECREF(streams);
    return result;
}

int array_begin_reading(array_object *array)
{
    array_object *root = array->root;
    if (device_check(root->device) < 0 || (root->streams && order_streams(root, true) < 0))
        return -1;
    root->users++;
    return 0;
}

int array_begin_use(array_object *array)
{
    if (array_store(array) < 0 || evaluate_readers(array->root->contents) < 0)
        return -1;
    return array_begin_reading(array);
}

int array_end_use(array_object *array, bool has_waited)
{
    array_object *root = array->root;
    root->users--;
    root->was_queued |= !has_waited && root->device->is_gpu;
    if (PyErr_Occurred())
        return -1;
    return root->streams && !has_waited ? order_streams(root, false) : 0;
}

/* A fault is not lost by this: the GPU reports it again at every later call. */
static void wait_quietly(device_object *device)
{
    (void)WITHOUT_GIL(ww_device_synchronize(device->handle));
}

void lifetime_hold(device_object *device, PyObject *owner)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    held_memory *held = &device->held;
    /* Making a list can run the garbage collector, and so this function. */
    PyObject *fresh = held->unmarked ? NULL : PyList_New(0);
    if (!held->unmarked)
        held->unmarked = Py_XNewRef(fresh);
    if (!held->unmarked || PyList_Append(held->unmarked, owner) < 0)
        wait_quietly(device);
    Py_XDECREF(fresh);
    Py_DECREF(owner);
    PyErr_Restore(type, value, traceback);
}

static held_batch *create_batch(device_object *device)
{
    held_batch *batch = PyMem_Calloc(1, sizeof *batch);
    if (!batch)
        return NULL;
    if (ww_timer_create(device->handle, &batch->timer) == WW_OK &&
        ww_timer_start(batch->timer, NULL) == WW_OK)
        return batch;
    ww_timer_free(batch->timer);
    PyMem_Free(batch);
    return NULL;
}

/* On failure the owners stay unmarked, and so alive. */
static void mark(device_object *device)
{
    held_memory *held = &device->held;
    if (!held->spare)
        held->spare = create_batch(device);
    held_batch *batch = held->spare;
    if (!batch || ww_timer_stop(batch->timer, NULL) != WW_OK)
        return;
    held->spare = batch->next;
    batch->next = NULL;
    batch->owners = held->unmarked;
    held->unmarked = NULL;
    if (held->oldest)
        held->newest->next = batch;
    else
        held->oldest = batch;
    held->newest = batch;
}

/* Releasing an owner runs another library's code, so the queue is made whole first. */
static void release_finished(held_memory *held)
{
    while (held->oldest && ww_timer_is_done(held->oldest->timer)) {
        held_batch *batch = held->oldest;
        held->oldest = batch->next;
        batch->next = held->spare;
        held->spare = batch;
        Py_CLEAR(batch->owners);
    }
}

void lifetime_collect(device_object *device)
{
    held_memory *held = &device->held;
    if ((!held->unmarked && !held->oldest) || device->is_inherited || PyErr_Occurred())
        return;
    release_finished(held);
    if (held->unmarked)
        mark(device);
}

/* Takes what is held before it waits, since other threads may add more meanwhile. */
static ww_status wait_and_release(device_object *device)
{
    held_memory *held = &device->held;
    retired_array *retired = held->retired;
    PyObject *unmarked = held->unmarked;
    held->retired = NULL;
    held->unmarked = NULL;
    held->retired_count = held->retired_bytes = 0;
    ww_status status = WITHOUT_GIL(ww_device_synchronize(device->handle));
    while (retired) {
        retired_array *next = retired->next;
        value_release(retired->exported);
        PyMem_Free(retired);
        retired = next;
    }
    Py_XDECREF(unmarked);
    return status;
}

/* A consumer does not say on which streams it used the memory, and the one that it named may be
 * gone. Only a wait for the whole device is safe. */
void lifetime_retire(graph_value *exported)
{
    device_object *device = exported->device;
    held_memory *held = &device->held;
    retired_array *retired = device->is_gpu ? PyMem_Malloc(sizeof *retired) : NULL;
    if (!retired) {
        wait_quietly(device);
        value_release(exported);
        return;
    }
    *retired = (retired_array){exported, held->retired};
    held->retired = retired;
    held->retired_count++;
    held->retired_bytes += ww_array_capacity(exported->memory) * type_bytes(exported->type);
    if (held->retired_count >= MOST_RETIRED_ARRAYS || held->retired_bytes >= MOST_RETIRED_BYTES)
        wait_and_release(device);
}

int lifetime_synchronize(device_object *device)
{
    if (device_check(device) < 0 || evaluate_all(device) < 0 ||
        core_check(wait_and_release(device)) < 0)
        return -1;
    lifetime_collect(device);
    return 0;
}

static PyObject *synchronize(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"device", NULL};
    PyObject *name = NULL;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|O:synchronize", names, &name))
        return NULL;
    device_object *device = device_from_object(name);
    if (!device || lifetime_synchronize(device) < 0)
        return NULL;
    Py_RETURN_NONE;
}

PyMethodDef lifetime_functions[] = {
    {"synchronize", AS_METHOD(synchronize), METH_VARARGS | METH_KEYWORDS,
     "synchronize(device=None)\n--\n\n"
     "Computes pending expressions and waits for all work, reports a fault in any of it, and "
     "flushes the kernels' printf."},
    {0},
};
