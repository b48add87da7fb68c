/* Assignments. An Array that nothing else can see into just takes the new value, pending as it is.
 * Any other is written, after all that still reads it has been computed: so a source that overlaps
 * the target is a copy by then. */
#include "assignment.h"

#include "evaluation.h"
#include "repetition.h"

int assignment_check(const array_object *target, ww_type type, bool keeps_kind)
{
    static const int ranks[] = {
        [KIND_BOOL] = 0, [KIND_UINT] = 1, [KIND_INT] = 2, [KIND_FLOAT] = 3, [KIND_BFLOAT] = 3};
    static PyObject *names;
    ww_type wanted = target->layout.type;
    if (target->is_read_only)
        return core_refuse("the array is read-only");
    if (wanted == WW_TYPE_BYTES || type == WW_TYPE_BYTES)
        return core_refuse("expressions work on real numbers alone");
    if (!keeps_kind || ranks[type_descriptions[type].kind] <= ranks[type_descriptions[wanted].kind])
        return 0;
    if (!core_import_once(&names, "warpwatch._types", "NAMES"))
        return -1;
    return core_refuse("the result is %U, which cannot be stored in %U\n  convert it with astype()",
                       PyTuple_GetItem(names, type), PyTuple_GetItem(names, wanted));
}

static int write_in_place(array_object *target, graph_value *source)
{
    if (array_begin_use(target) < 0)
        return -1;
    element_places places;
    array_find_places(target, target->layout.shape, target->layout.dimensions, &places);
    evaluate_into(source, array_handle(target->root), &places, NULL);
    repetition_pass_on(source, target->root->contents);
    return array_end_use(target, false);
}

int assignment_make(array_object *target, graph_value *source)
{
    if (source->count == 0) {
        value_release(source);
        return 0;
    }
    if (source->type != target->layout.type &&
        !(source = value_convert(source, target->layout.type)))
        return -1;
    if (target->root == target && !target->view_count && !target->users &&
        !array_is_shared(target)) {
        graph_value *old = target->contents;
        target->contents = source;
        value_disown(old);
        return 0;
    }
    int result = write_in_place(target, source);
    value_release(source);
    return result;
}

/* The shape of the source must broadcast to that of the target. */
static int assign_broadcast(array_object *target, array_object *source)
{
    const array_layout *layout = &target->layout;
    if (evaluate_if_due(target->device, 0, count_of(layout) * type_bytes(layout->type)) < 0)
        return -1;
    graph_value *made = array_value(source, layout->shape, layout->dimensions);
    if (!made || !(made = value_convert(made, layout->type)))
        return -1;
    if (!array_is_shared(source) || evaluate(made) == 0)
        return assignment_make(target, made);
    value_release(made);
    return -1;
}

static bool broadcasts_to(const array_layout *source, const array_layout *target)
{
    bool does = true;
    for (int back = 1; back <= source->dimensions; back++) {
        Py_ssize_t length = source->shape[source->dimensions - back];
        does &= length == 1 ||
                (back <= target->dimensions && length == target->shape[target->dimensions - back]);
    }
    return does;
}

static PyObject *assign(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    array_object *target, *source;
    if (!PyArg_ParseTuple(arguments, "O!O!", array_type, &target, array_type, &source) ||
        assignment_check(target, source->layout.type, false) < 0)
        return NULL;
    if (target->device != source->device || !broadcasts_to(&source->layout, &target->layout))
        return core_refuse("the value does not suit the shape or the device of the array"), NULL;
    if (count_of(&target->layout) == 0)
        Py_RETURN_NONE;
    if (array_begin_reading(source) < 0)
        return NULL;
    assign_broadcast(target, source);
    return array_end_use(source, false) < 0 ? NULL : Py_NewRef(Py_None);
}

PyMethodDef assignment_functions[] = {
    {"assign", assign, METH_VARARGS, NULL},
    {0},
};
