/* Making and freeing values. A device lists its pending ones by age, so inputs come before their
 * uses. */
#include "value.h"

#include "array.h"

size_t type_bytes(ww_type type)
{
    return (size_t)type_descriptions[type].size_bytes;
}

graph_value *value_from_memory(device_object *device, ww_array *memory)
{
    graph_value *made = PyMem_Malloc(sizeof *made);
    if (!made) {
        ww_array_free(memory);
        return (graph_value *)PyErr_NoMemory();
    }
    *made =
        (graph_value){device, ww_array_type(memory), ww_array_count(memory), 1, .memory = memory};
    return made;
}

static void release_inputs(const graph_value *user)
{
    PyMem_Free(user->places);
    for (int i = 0; i < user->input_count; i++)
        value_release(user->inputs[i].value);
}

graph_value *value_pending(const graph_value *description)
{
    graph_value *made = PyMem_Malloc(sizeof *made);
    if (!made) {
        release_inputs(description);
        return (graph_value *)PyErr_NoMemory();
    }
    pending_values *pending = &description->device->pending;
    *made = *description;
    made->references = 1;
    made->older = pending->newest;
    *(made->older ? &made->older->newer : &pending->oldest) = made;
    pending->newest = made;
    pending->count++;
    return made;
}

graph_value *value_convert(graph_value *source, ww_type type)
{
    return value_pending(&(graph_value){source->device, type, source->count, .label = source->label,
                                        .input_count = 1,
                                        .inputs = {{.value = source, .type = type}}});
}

static void end_pending(graph_value *ended)
{
    pending_values *pending = &ended->device->pending;
    *(ended->older ? &ended->older->newer : &pending->oldest) = ended->newer;
    *(ended->newer ? &ended->newer->older : &pending->newest) = ended->older;
    pending->count--;
    release_inputs(ended);
    ended->places = NULL;
    ended->input_count = 0;
    ended->is_chosen = false;
}

static size_t held_bytes_of(const graph_value *held)
{
    return held->is_disowned && held->memory ? held->count * type_bytes(held->type) : 0;
}

void value_store(graph_value *computed, ww_array *memory)
{
    computed->memory = memory;
    computed->device->pending.held_bytes += held_bytes_of(computed);
    end_pending(computed);
    if (computed->is_abandoned)
        value_release(computed);
}

void value_release(graph_value *held)
{
    if (!held || --held->references > 0)
        return;
    held->device->pending.held_bytes -= held_bytes_of(held);
    if (held->memory)
        ww_array_free(held->memory);
    else
        end_pending(held);
    PyMem_Free(held);
}

static int keepers;

void values_keep_unused(int change)
{
    keepers += change;
}

void value_disown(graph_value *held)
{
    held->is_abandoned =
        keepers > 0 && !held->memory && held->references == 1 && !held->was_computed;
    if (held->is_abandoned)
        return;
    held->is_disowned = true;
    held->device->pending.held_bytes += held_bytes_of(held);
    value_release(held);
}
