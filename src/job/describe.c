/* A binding as part of a result: the launch, and every argument with its guesses marked. */
#include "job/binding.h"

static json_t *describe_extents(const uint32_t extents[3])
{
    return json_pack("[I, I, I]", (json_int_t)extents[0], (json_int_t)extents[1],
                     (json_int_t)extents[2]);
}

static json_t *describe_contents(const binding *bound, size_t index)
{
    const job_buffer *buffer = &bound->layout.buffers[index];
    if (buffer->keeps_initialiser)
        return json_string("its initial value");
    if (element_info(buffer->type)->is_float)
        return json_string("uniform:0:1");
    return result_printf("uniform:0:%.0Lf", bound->sources[index].pattern.second);
}

/* `buffer` is SIZE_MAX for a scalar. */
static json_t *describe_argument(const binding *bound, const parameter *described, size_t buffer)
{
    const setting *given = settings_find_named(bound->words, OPTION_ARGUMENT, described->name);
    json_t *value;
    json_t *count = json_null();
    if (buffer != SIZE_MAX) {
        value = given ? result_string(setting_assigned(given)) : describe_contents(bound, buffer);
        count = json_integer((json_int_t)bound->layout.buffers[buffer].count);
    } else if (described->lanes > 1) {
        value = result_string(setting_assigned(given));
    } else {
        const void *slot = bound->layout.parameters.bytes + described->offset_bytes;
        value = result_datum(described->type, element_get(described->type, slot, 0));
    }
    bool is_guess = !given && (buffer == SIZE_MAX || !bound->layout.buffers[buffer].is_variable);
    return json_pack("{s:o, s:s, s:o, s:o, s:b}", "name", result_string(described->name), "type",
                     element_info(described->type)->name, "count", count, "value", value, "guessed",
                     is_guess);
}

static void describe_variables(const binding *bound, json_t *arguments, json_t *result)
{
    for (size_t i = 0; i < bound->layout.buffer_count; i++) {
        const job_buffer *buffer = &bound->layout.buffers[i];
        if (!buffer->is_variable)
            continue;
        const variable *declared = signature_find_variable(bound->signature, buffer->name);
        json_array_append_new(arguments, describe_argument(bound, &declared->value, i));
        if (buffer->keeps_initialiser && declared->is_constant_memory && !declared->has_initialiser)
            result_note(result,
                        "__constant__ `%s` is all zeros, since the host code that sets it does not "
                        "run: give it as %s=...",
                        buffer->name, buffer->name);
    }
}

void binding_describe(const binding *bound, json_t *result)
{
    const launch_shape *shape = &bound->layout.shape;
    result_set(result, "launch",
               json_pack("{s:o, s:o, s:I, s:b, s:b}", "grid", describe_extents(shape->grid),
                         "block", describe_extents(shape->block), "shared_bytes",
                         (json_int_t)shape->shared_bytes, "grid_guessed",
                         !settings_find(bound->words, OPTION_GRID), "block_guessed",
                         !settings_find(bound->words, OPTION_BLOCK)));

    json_t *arguments = json_array();
    for (size_t i = 0; i < bound->signature->parameter_count; i++) {
        const parameter *each = &bound->signature->parameters[i];
        size_t buffer = each->is_pointer ? layout_buffer_of(&bound->layout, each) : SIZE_MAX;
        json_array_append_new(arguments, describe_argument(bound, each, buffer));
    }
    describe_variables(bound, arguments, result);
    result_set(result, "arguments", arguments);
    result_set(result, "seed", json_integer((json_int_t)bound->seed));
}
