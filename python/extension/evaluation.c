/* When pending values are computed, and which of them go into one kernel. */
#include "evaluation.h"

#include "repetition.h"

/* A graph is cut between these lengths. */
enum { FIRST_CUT = 160, LAST_CUT = 2 * FIRST_CUT, WATCHED_FROM = FIRST_CUT / 4 };

/* What a graph may keep alive: this much, or so many arrays of the size in hand. */
enum { MOST_HELD_BYTES = 256 << 20, MOST_HELD_ARRAYS = 4 };

static fused_code code;

typedef struct value_group {
    size_t count;
    graph_value *members[MOST_FUSED];
} value_group;

static void choose_inputs(device_object *device)
{
    for (const graph_value *each = device->pending.newest; each; each = each->older)
        for (int i = 0; each->is_chosen && i < each->input_count; i++)
            if (each->inputs[i].value && !each->inputs[i].value->memory)
                each->inputs[i].value->is_chosen = true;
}

static void choose_none(device_object *device)
{
    for (graph_value *each = device->pending.oldest; each; each = each->newer)
        each->is_chosen = false;
}

/* The oldest of the chosen values that have one length. */
static void gather_chosen(device_object *device, value_group *group)
{
    group->count = 0;
    for (graph_value *each = device->pending.oldest; each && group->count < MOST_FUSED;
         each = each->newer)
        if (each->is_chosen && (group->count == 0 || each->count == group->members[0]->count))
            group->members[group->count++] = each;
}

static int write_group(const value_group *group, size_t element_count)
{
    fused_begin(&code, element_count);
    for (size_t i = 0; i < group->count; i++) {
        graph_value *member = group->members[i];
        member->inner_uses = 0;
        for (int input = 0; input < member->input_count; input++)
            if (member->inputs[input].value && !member->inputs[input].value->memory)
                member->inputs[input].value->inner_uses++;
        if (fused_add(&code, member) < 0)
            return -1;
    }
    return 0;
}

static int run_map(device_object *device)
{
    return core_check(
        ww_map(device->handle, code.text, code.operands, code.operand_count, &code.options, NULL));
}

/* The members that something outside the group refers to, and memory for each. */
typedef struct group_outputs {
    size_t count;
    graph_value *values[MOST_OPERANDS];
    ww_array *memories[MOST_OPERANDS];
} group_outputs;

static int write_outputs(const value_group *group, group_outputs *outputs)
{
    for (size_t i = 0; i < group->count && !code.is_full; i++) {
        graph_value *member = group->members[i];
        if (member->references == member->inner_uses)
            continue;
        ww_array **memory = &outputs->memories[outputs->count];
        WW_CHECK(ww_array_create(member->device->handle, member->type, member->count, memory));
        outputs->values[outputs->count++] = member;
        fused_add_store(&code, member, *memory, NULL);
    }
    return 0;
}

typedef enum group_outcome { FAILED = -1, COMPUTED, TOO_LONG, NOT_WORTH_COMPILING } group_outcome;

static group_outcome run_group(device_object *device, const value_group *group,
                               group_outputs *outputs)
{
    if (write_group(group, group->members[0]->count) < 0 || write_outputs(group, outputs) < 0)
        return FAILED;
    if (code.is_full)
        return TOO_LONG;
    if (!repetition_admits(&code, group->members, group->count))
        return NOT_WORTH_COMPILING;
    return run_map(device) < 0 ? FAILED : COMPUTED;
}

static group_outcome try_group(device_object *device, const value_group *group)
{
    group_outputs outputs;
    outputs.count = 0;
    group_outcome outcome = run_group(device, group, &outputs);
    fused_end(&code);
    for (size_t i = 0; i < outputs.count; i++) {
        if (outcome == COMPUTED)
            value_store(outputs.values[i], outputs.memories[i]);
        else
            ww_array_free(outputs.memories[i]);
    }
    return outcome;
}

/* It may compute only the oldest members. One value always fits, and is always worth compiling. */
static int evaluate_group(device_object *device, value_group *group)
{
    group_outcome outcome;
    while ((outcome = try_group(device, group)) == TOO_LONG)
        group->count = group->count * 3 / 4;
    bool goes_singly = outcome == NOT_WORTH_COMPILING;
    for (size_t i = 0; goes_singly && outcome != FAILED && i < group->count; i++)
        outcome = try_group(device, &(value_group){1, {group->members[i]}});
    return outcome == FAILED ? -1 : 0;
}

static int evaluate_chosen(device_object *device)
{
    value_group group;
    int result = device_check(device);
    choose_inputs(device);
    for (gather_chosen(device, &group); result == 0 && group.count > 0;
         gather_chosen(device, &group))
        result = evaluate_group(device, &group);
    if (result < 0)
        choose_none(device);
    return result;
}

int evaluate(graph_value *wanted)
{
    if (wanted->memory)
        return 0;
    wanted->is_chosen = true;
    return evaluate_chosen(wanted->device);
}

int evaluate_all(device_object *device)
{
    for (graph_value *each = device->pending.oldest; each; each = each->newer)
        each->is_chosen = true;
    return device->pending.count > 0 ? evaluate_chosen(device) : 0;
}

int evaluate_readers(const graph_value *stored)
{
    if (stored->references == 1)
        return 0;
    for (graph_value *each = stored->device->pending.oldest; each; each = each->newer)
        for (int i = 0; i < each->input_count; i++) {
            const graph_value *input = each->inputs[i].value;
            each->is_chosen |= input && (input == stored || input->is_chosen);
        }
    return evaluate_chosen(stored->device);
}

/* A loop should be cut at the same operation each time, so that one kernel serves for all its
 * pieces. That is the one with the least label among those that came lately. */
int evaluate_if_due(device_object *device, uint32_t label, size_t size_bytes)
{
    pending_values *pending = &device->pending;
    if (pending->count <= WATCHED_FROM ||
        (pending->count < FIRST_CUT && label < pending->cut_label))
        pending->cut_label = label;
    bool is_long = pending->count >= (label == pending->cut_label ? FIRST_CUT : LAST_CUT);
    bool is_large = pending->held_bytes > MOST_HELD_BYTES &&
                    pending->held_bytes / MOST_HELD_ARRAYS > size_bytes;
    return is_long || is_large ? evaluate_all(device) : 0;
}

/* Writes the code of values that other work takes, and that are not kept. A loop that asks for such
 * work at each turn would compute an ever longer graph, so a second time the values are stored. */
static int write_inputs(graph_value *first, graph_value *second)
{
    device_object *device = first->device;
    value_group group;
    first->is_chosen = !first->memory;
    second->is_chosen = !second->memory;
    choose_inputs(device);
    gather_chosen(device, &group);
    choose_none(device);
    int result = write_group(&group, first->count);
    for (size_t i = 0; i < group.count; i++) {
        code.is_full |= group.members[i]->was_computed;
        group.members[i]->was_computed = true;
    }
    code.is_full = code.is_full || !repetition_admits(&code, group.members, group.count);
    return result;
}

int evaluate_into(graph_value *source, ww_array *memory, const element_places *places,
                  graph_value *indices)
{
    int result = write_inputs(source, indices ? indices : source);
    if (result == 0 && indices)
        fused_add_scatter(&code, source, memory, indices);
    else if (result == 0)
        result = fused_add_store(&code, source, memory, places);
    bool is_full = code.is_full;
    if (result == 0 && !is_full)
        result = run_map(source->device);
    fused_end(&code);
    if (result < 0 || !is_full)
        return result;
    if (evaluate(source) < 0 || (indices && evaluate(indices) < 0))
        return -1;
    return evaluate_into(source, memory, places, indices);
}

/* Both codes have all the statements, and differ in what they return. */
static int run_within(graph_value *first, graph_value *second, fused_work work, void *context)
{
    size_t shared_size = code.size;
    fused_add_return(&code, second);
    PyObject *other = PyBytes_FromString(code.text);
    code.size = shared_size;
    fused_add_return(&code, first);
    int result = other ? 0 : -1;
    if (result == 0 && !code.is_full)
        result =
            core_check(work((const char *[]){code.text, PyBytes_AsString(other)}, &code, context));
    Py_XDECREF(other);
    return result;
}

int evaluate_within(graph_value *first, graph_value *second, fused_work work, void *context)
{
    second = second ? second : first;
    int result = write_inputs(first, second);
    if (result == 0)
        result = run_within(first, second, work, context);
    bool is_full = code.is_full;
    fused_end(&code);
    if (result < 0 || !is_full)
        return result;
    if (evaluate(first) < 0 || evaluate(second) < 0)
        return -1;
    return evaluate_within(first, second, work, context);
}
