/* A binding as part of a result: the launch, and every argument with its guesses marked. */
#include "job/bind/describe.h"

#include "job/bind/buffers.h"
#include "job/bind/scope.h"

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

/* Takes the references of `count` and `value`. */
static void add_argument(json_t *arguments, const char *name, ww_type type, json_t *count,
                         json_t *value, bool is_guess)
{
    json_array_append_new(arguments,
                          json_pack("{s:o, s:s, s:o, s:o, s:b}", "name", result_string(name),
                                    "type", element_info(type)->name, "count", count, "value",
                                    value, "guessed", is_guess));
}

static void describe_scalar(const launch_scope *scope, const parameter *scalar, json_t *arguments)
{
    const setting *given = scope_argument(scope, scalar->name).given;
    const job_launch *launch = &scope->bound->layout.launches[scope->index];
    const void *slot = launch->parameters.bytes + scalar->offset_bytes;
    json_t *value = scalar->lanes > 1
                        ? result_string(given->assigned)
                        : result_datum(scalar->type, element_get(scalar->type, slot, 0));
    add_argument(arguments, scalar->name, scalar->type, json_null(), value, !given);
}

/* Structs are shown as their fields. */
static void describe_buffer(const binding *bound, size_t whole, json_t *arguments)
{
    size_t field_count = bound->layout.buffers[whole].field_count;
    const learned_length *learned = binding_learned_length(bound, whole);
    for (size_t i = whole + (field_count > 0); i <= whole + field_count; i++) {
        const job_buffer *buffer = &bound->layout.buffers[i];
        const setting *given = bound->origins[i].given;
        add_argument(arguments, buffer->name, buffer->type, json_integer((json_int_t)buffer->count),
                     given ? result_string(given->assigned) : describe_contents(bound, i),
                     !given && !buffer->is_variable);
        json_t *added = json_array_get(arguments, json_array_size(arguments) - 1);
        const host_array *read = &bound->sources[i].given;
        if (read->row_count > 0) {
            result_set(added, "rows", json_integer((json_int_t)read->row_count));
            result_set(added, "columns", json_integer((json_int_t)(read->count / read->row_count)));
        }
        if (bound->layout.buffers[whole].is_unwritten)
            result_set(added, "unwritten", json_true());
        if (learned)
            result_set(added, "count_from", result_string(learned->product));
    }
}

/* Buffers are described once, with the launch that first has them. */
static void describe_pointer(const launch_scope *scope, const parameter *pointer, bool *is_shown,
                             json_t *arguments)
{
    const binding *bound = scope->bound;
    size_t index = launch_buffer_of(&bound->layout.launches[scope->index], pointer);
    const job_buffer *buffer = &bound->layout.buffers[index];
    bool is_own = string_equal(buffer->name, pointer->name);
    if (!is_own) {
        json_t *value = scope->index == 0 ? result_printf(ALIAS_PREFIX "%s", buffer->name)
                                          : result_string(buffer->name);
        add_argument(arguments, pointer->name, buffer->type,
                     json_integer((json_int_t)buffer->count), value, false);
    }
    if (!is_shown[index] && (is_own || scope->index > 0)) {
        describe_buffer(bound, index, arguments);
        is_shown[index] = true;
    }
}

static bool is_never_set(const job_buffer *whole)
{
    for (size_t i = 0; i <= whole->field_count; i++)
        if (!whole[i].keeps_initialiser)
            return false;
    return true;
}

static json_t *describe_arguments(const launch_scope *scope, bool *is_shown, finding_list *findings)
{
    const job_layout *layout = &scope->bound->layout;
    json_t *arguments = json_array();
    for (size_t i = 0; i < scope->signature->slot_count; i++) {
        const parameter *each = &scope->signature->slots[i];
        if (each->is_pointer)
            describe_pointer(scope, each, is_shown, arguments);
        else
            describe_scalar(scope, each, arguments);
    }
    for (size_t i = 0; i < scope->signature->variable_count; i++) {
        const device_variable *declared = &scope->signature->variables[i];
        size_t index = layout_find_buffer(layout, declared->value.name);
        if (index == SIZE_MAX || is_shown[index] || !layout->buffers[index].is_variable)
            continue;
        const job_buffer *buffer = &layout->buffers[index];
        if (declared->value.is_pointer)
            continue;
        describe_buffer(scope->bound, index, arguments);
        is_shown[index] = true;
        if (is_never_set(buffer) && declared->is_set_by_host && declared->is_constant_memory &&
            !declared->has_initialiser)
            findings_note(
                findings,
                "__constant__ `%s` is all zeros, since the host code that sets it does not "
                "run: give it as %s=...",
                buffer->name, buffer[buffer->field_count > 0].name);
    }
    return arguments;
}

json_t *describe_launch_shape(const launch_shape *shape)
{
    return json_pack("{s:o, s:o, s:I}", "grid", describe_extents(shape->grid), "block",
                     describe_extents(shape->block), "shared_bytes",
                     (json_int_t)shape->shared_bytes);
}

static json_t *describe_shape(const launch_scope *scope)
{
    json_t *described = describe_launch_shape(&scope->bound->layout.launches[scope->index].shape);
    result_set(described, "grid_guessed", json_boolean(!scope_grid(scope)));
    result_set(described, "block_guessed", json_boolean(!scope_block(scope)));
    return described;
}

static json_t *describe_swaps(const job_layout *layout)
{
    json_t *swaps = json_array();
    for (size_t i = 0; i < layout->swap_count; i++)
        json_array_append_new(
            swaps, json_pack("[o, o]", result_string(layout->buffers[layout->swaps[i].first].name),
                             result_string(layout->buffers[layout->swaps[i].second].name)));
    return swaps;
}

void binding_describe(const binding *bound, json_t *result, finding_list *findings)
{
    bool is_shown[MOST_BUFFERS] = {false};
    result_set(result, "launch", describe_shape(&bound->scopes[0]));
    result_set(result, "arguments", describe_arguments(&bound->scopes[0], is_shown, findings));
    result_set(result, "seed", json_integer((json_int_t)bound->seed));
    if (layout_step_count(&bound->layout) == 1)
        return;
    json_t *later = json_array();
    for (size_t i = 1; i < bound->layout.launch_count; i++) {
        const launch_scope *scope = &bound->scopes[i];
        json_array_append_new(later, json_pack("{s:o, s:o, s:o}", "kernel",
                                               result_string(scope->signature->name), "launch",
                                               describe_shape(scope), "arguments",
                                               describe_arguments(scope, is_shown, findings)));
    }
    result_set(result, "then", later);
    result_set(result, "iterations", json_integer((json_int_t)bound->layout.iterations));
    result_set(result, "swaps", describe_swaps(&bound->layout));
}
