/* The Operation type, which adds to the graph. NumPy settles the types, and is asked once for each
 * combination of them. */
#include "operation.h"

#include "assignment.h"
#include "evaluation.h"

/* After the ww_types come Python's own numbers, which take the type of the other operand. */
enum { PYTHON_INT = TYPE_COUNT, PYTHON_FLOAT, OPERAND_TYPES };

typedef struct typed_function {
    const char *name; /* interned; NULL until it is known */
    bool has_loop;
    unsigned char inputs[MOST_INPUTS];
    unsigned char result;
} typed_function;

struct operation_object {
    PyObject ob_base;
    int input_count;
    uint32_t label;
    int has_table;     /* the operand before the last, which stands for all of its root */
    int gives_scalars; /* as a ufunc does, where its result has no dimensions */
    /* By the types of the last two operands. A third before them is a condition or a length. */
    typed_function functions[OPERAND_TYPES][OPERAND_TYPES];
};

typedef struct given_operand {
    PyObject *object; /* an Array, an int or a float */
    array_object *array;
    int type;
} given_operand;

typedef struct application {
    operation_object *operation;
    given_operand operands[MOST_INPUTS];
    device_object *device;
    bool has_shared;
    int dimensions;
    Py_ssize_t shape[MOST_DIMENSIONS];
    size_t count;
} application;

static bool read_plain_operand(PyObject *object, given_operand *operand)
{
    *operand = (given_operand){.object = object};
    if (PyFloat_CheckExact(object))
        operand->type = PYTHON_FLOAT;
    else if (PyLong_CheckExact(object) || PyBool_Check(object))
        operand->type = PyBool_Check(object) ? WW_TYPE_BOOL : PYTHON_INT;
    else if (PyObject_TypeCheck(object, array_type))
        operand->type = (int)(operand->array = (array_object *)object)->layout.type;
    return operand->type != WW_TYPE_BYTES;
}

static int refuse_shapes(const application *call, const array_layout *other)
{
    PyObject *first = shape_to_tuple(call->shape, call->dimensions);
    PyObject *second = first ? shape_to_tuple(other->shape, other->dimensions) : NULL;
    if (second)
        core_refuse("the shapes %R and %R cannot be broadcast together", first, second);
    Py_XDECREF(first);
    Py_XDECREF(second);
    return -1;
}

static int broadcast(application *call, const array_layout *layout)
{
    for (int back = 1; back <= layout->dimensions && back <= call->dimensions; back++) {
        Py_ssize_t known = call->shape[call->dimensions - back];
        Py_ssize_t length = layout->shape[layout->dimensions - back];
        if (known != length && known != 1 && length != 1)
            return refuse_shapes(call, layout);
    }
    int dimensions = layout->dimensions > call->dimensions ? layout->dimensions : call->dimensions;
    call->count = 1;
    for (int back = 1; back <= dimensions; back++) {
        Py_ssize_t length = back <= call->dimensions ? call->shape[call->dimensions - back] : 1;
        if (length == 1 && back <= layout->dimensions)
            length = layout->shape[layout->dimensions - back];
        call->shape[dimensions - back] = length;
        if (__builtin_mul_overflow(call->count, (size_t)length, &call->count) ||
            call->count > PY_SSIZE_T_MAX / sizeof(double))
            return core_refuse("the result would have too many elements");
    }
    call->dimensions = dimensions;
    return 0;
}

static bool is_table(const operation_object *operation, int place)
{
    return operation->has_table && place == operation->input_count - 2;
}

static int add_array(application *call, const array_object *array, bool is_broadcast)
{
    if (call->device && call->device != array->device)
        return core_refuse("one operand is on %U, and another on %U\n  move one with "
                           "warpwatch.asarray(array, device=...)",
                           call->device->label, array->device->label);
    call->device = array->device;
    call->has_shared |= array_is_shared(array);
    return is_broadcast ? broadcast(call, &array->layout) : 0;
}

static const typed_function *find_function(const application *call)
{
    operation_object *self = call->operation;
    int last = call->operands[self->input_count - 1].type;
    int before = self->input_count > 1 ? call->operands[self->input_count - 2].type : 0;
    typed_function *known = &self->functions[before][last];
    if (known->name)
        return known;
    PyObject *answer = PyObject_CallMethod((PyObject *)self, "_resolve", "ii", before, last);
    typed_function found = {0};
    int has_loop;
    /* The answer is kept, for its name. */
    if (!answer || !PyArg_ParseTuple(answer, "sp(bbb)b", &found.name, &has_loop, &found.inputs[0],
                                     &found.inputs[1], &found.inputs[2], &found.result)) {
        Py_XDECREF(answer);
        return NULL;
    }
    found.has_loop = has_loop;
    *known = found;
    return known;
}

static bool read_integer(PyObject *object, value_input *input)
{
    int overflow;
    long long integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow > 0 && input->type == WW_TYPE_UINT64) {
        input->number = ww_argument_uint(PyLong_AsUnsignedLongLong(object));
        bool fits = !PyErr_Occurred();
        PyErr_Clear();
        return fits;
    }
    input->number = ww_argument_int(input->type == WW_TYPE_BOOL ? integer != 0 : integer);
    const type_description *wanted = &type_descriptions[input->type];
    int value_bits = 8 * (int)wanted->size_bytes - (wanted->kind == KIND_INT);
    bool is_within = value_bits >= 63 || (integer < 0 ? ~integer : integer) >> value_bits == 0;
    return !overflow &&
           (wanted->kind == KIND_BOOL || (is_within && (integer >= 0 || wanted->kind == KIND_INT)));
}

/* False if it does not fit. A 16-bit float is rounded on the device. */
static bool read_number(PyObject *object, value_input *input)
{
    input->number_type = input->type;
    if (input->type < WW_TYPE_FLOAT16)
        return !PyFloat_Check(object) && read_integer(object, input);
    double number = PyFloat_AsDouble(object);
    if (number == -1 && PyErr_Occurred())
        return PyErr_Clear(), false;
    input->number_type = input->type == WW_TYPE_FLOAT32 ? WW_TYPE_FLOAT32 : WW_TYPE_FLOAT64;
    input->number = ww_argument_float(input->type == WW_TYPE_FLOAT32 ? (float)number : number);
    return true;
}

/* Each earlier operation is shifted further out, so the fourth before has no say. */
static uint32_t label_of(const application *call)
{
    uint32_t label = call->operation->label;
    for (int i = 0; i < call->operation->input_count; i++) {
        const array_object *array = call->operands[i].array;
        label += array ? (array->root->contents->label << 8) * (uint32_t)(2 * i + 3) : 0;
    }
    return label;
}

static graph_value *input_value(const application *call, int place)
{
    array_object *array = call->operands[place].array;
    if (!is_table(call->operation, place))
        return array_value(array, call->shape, call->dimensions);
    return array_store(array) < 0 ? NULL : value_retain(array->root->contents);
}

static graph_value *make_value(const application *call, graph_value *described)
{
    if (call->count == 0) {
        ww_array *memory;
        ww_status status = ww_array_create(call->device->handle, described->type, 0, &memory);
        return status == WW_OK ? value_from_memory(call->device, memory)
                               : (graph_value *)core_raise(status);
    }
    described->label = label_of(call);
    if (evaluate_if_due(call->device, described->label, call->count * type_bytes(described->type)) <
        0)
        return NULL;
    int made = 0;
    for (; made < described->input_count; made++)
        if (call->operands[made].array &&
            !(described->inputs[made].value = input_value(call, made)))
            break;
    if (made == described->input_count)
        return value_pending(described);
    while (made-- > 0)
        value_release(described->inputs[made].value);
    return NULL;
}

/* Another library may change its memory at any time, so that is read at once. */
static graph_value *compute_value(const application *call, graph_value *described)
{
    int begun = 0;
    while (begun < described->input_count &&
           (!call->operands[begun].array || array_begin_reading(call->operands[begun].array) == 0))
        begun++;
    graph_value *made = begun == described->input_count ? make_value(call, described) : NULL;
    if (made)
        evaluate(made);
    while (begun-- > 0)
        if (call->operands[begun].array)
            array_end_use(call->operands[begun].array, false);
    if (!PyErr_Occurred())
        return made;
    value_release(made);
    return NULL;
}

static PyObject *apply_in_python(operation_object *self, const char *method,
                                 PyObject *const *operands, array_object *target)
{
    PyObject *tuple = PyTuple_New(self->input_count);
    for (int i = 0; tuple && i < self->input_count; i++)
        PyTuple_SetItem(tuple, i, Py_XNewRef(operands[i]));
    return tuple ? PyObject_CallMethod((PyObject *)self, method, "NO", tuple,
                                       target ? (PyObject *)target : Py_None)
                 : NULL;
}

static int check_target(application *call, const array_object *target, ww_type type)
{
    if (add_array(call, target, true) < 0)
        return -1;
    const array_layout *layout = &target->layout;
    if (call->dimensions != layout->dimensions ||
        memcmp(call->shape, layout->shape, (size_t)layout->dimensions * sizeof *layout->shape) != 0)
        return refuse_shapes(call, layout);
    return assignment_check(target, type, true);
}

static PyObject *apply_given(application *call, PyObject *const *operands, array_object *target)
{
    operation_object *self = call->operation;
    const typed_function *function = find_function(call);
    if (!function || (target && check_target(call, target, function->result) < 0))
        return NULL;
    graph_value described = {call->device,
                             function->result,
                             call->count,
                             .function = *function->name ? function->name : NULL,
                             .has_loop = function->has_loop,
                             .input_count = self->input_count};
    for (int i = 0; i < self->input_count; i++) {
        described.inputs[i].type = function->inputs[i];
        described.inputs[i].is_table = is_table(self, i);
        if (!call->operands[i].array &&
            !read_number(call->operands[i].object, &described.inputs[i]))
            return apply_in_python(self, "_apply_beyond_range", operands, target);
    }
    if (device_check(call->device) < 0)
        return NULL;
    graph_value *made =
        call->has_shared ? compute_value(call, &described) : make_value(call, &described);
    if (target)
        return made && assignment_make(target, made) == 0 ? Py_NewRef((PyObject *)target) : NULL;
    array_object *result = array_from_value(made, call->shape, call->dimensions);
    if (result && call->dimensions == 0)
        result->is_scalar =
            self->gives_scalars || (self->input_count == 1 && call->operands[0].array->is_scalar);
    return (PyObject *)result;
}

/* NumPy's scalars come back from Python as a tuple of a number and its type. */
static bool read_operand(PyObject *object, bool may_be_typed, given_operand *operand)
{
    if (!may_be_typed || !PyTuple_CheckExact(object))
        return read_plain_operand(object, operand);
    *operand = (given_operand){0};
    return PyArg_ParseTuple(object, "Oi", &operand->object, &operand->type);
}

static PyObject *apply(operation_object *self, PyObject *const *operands, bool are_converted,
                       array_object *target)
{
    application call;
    call.operation = self;
    call.device = target ? target->device : NULL;
    call.has_shared = false;
    call.dimensions = 0;
    bool are_read = true;
    for (int i = 0; are_read && i < self->input_count; i++) {
        are_read = read_operand(operands[i], are_converted, &call.operands[i]);
        if (are_read && call.operands[i].array &&
            add_array(&call, call.operands[i].array, !is_table(self, i)) < 0)
            return NULL;
    }
    if (are_read && call.device)
        return apply_given(&call, operands, target);
    return are_converted ? (core_refuse("an operation needs an Array of real numbers"), NULL)
                         : apply_in_python(self, "_convert_and_apply", operands, target);
}

PyObject *operation_apply(operation_object *self, PyObject *const *operands, array_object *target)
{
    return apply(self, operands, false, target);
}

static bool unpack(const operation_object *self, PyObject *tuple, PyObject **operands)
{
    if (PyTuple_Size(tuple) != self->input_count)
        return false;
    for (int i = 0; i < MOST_INPUTS; i++)
        operands[i] = i < self->input_count ? PyTuple_GetItem(tuple, i) : Py_None;
    return true;
}

static PyObject *operation_call(operation_object *self, PyObject *arguments, PyObject *keywords)
{
    PyObject *operands[MOST_INPUTS] = {0};
    if ((keywords && PyDict_Size(keywords) > 0) || !unpack(self, arguments, operands))
        return PyObject_CallMethod((PyObject *)self, "_call_with_options", "OO", arguments,
                                   keywords ? keywords : Py_None);
    PyObject *result = operation_apply(self, operands, NULL);
    if (result != Py_NotImplemented)
        return result;
    Py_DECREF(result);
    core_refuse("%R cannot take the operands %R", (PyObject *)self, arguments);
    return NULL;
}

static PyObject *operation_apply_converted(operation_object *self, PyObject *arguments)
{
    PyObject *tuple, *target, *operands[MOST_INPUTS] = {0};
    if (!PyArg_ParseTuple(arguments, "O!O", &PyTuple_Type, &tuple, &target))
        return NULL;
    if (!unpack(self, tuple, operands) ||
        (target != Py_None && !PyObject_TypeCheck(target, array_type)))
        return core_refuse("%R takes %d operands, and an Array for its result", (PyObject *)self,
                           self->input_count),
               NULL;
    return apply(self, operands, true, target == Py_None ? NULL : (array_object *)target);
}

static int operation_initialise(operation_object *self, PyObject *arguments,
                                PyObject *Py_UNUSED(keywords))
{
    int count;
    if (!PyArg_ParseTuple(arguments, "iIpp", &count, &self->label, &self->has_table,
                          &self->gives_scalars))
        return -1;
    if (count < 1 || count > MOST_INPUTS)
        return core_refuse("an operation has 1 to %d operands", MOST_INPUTS);
    self->input_count = count;
    return 0;
}

static PyMethodDef methods[] = {
    {"_apply", AS_METHOD(operation_apply_converted), METH_VARARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_init, operation_initialise},
    {Py_tp_call, operation_call},
    {Py_tp_methods, methods},
    {0},
};

static PyType_Spec specification = {"warpwatch._core.Operation", sizeof(operation_object), 0,
                                    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};

int operation_add_to_module(PyObject *module)
{
    return core_add_type(module, &specification) ? 0 : -1;
}
