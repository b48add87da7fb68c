/* Binding the user's words to a kernel's signature, which gives a job. */
#include "job/binding.h"

#include <string.h>

#define ALIAS_PREFIX "same:"
enum { SNAPSHOT_ALIGNMENT_BYTES = 4096 };

static const setting *argument_for(const binding *bound, const parameter *wanted)
{
    return settings_find_named(bound->words, OPTION_ARGUMENT, wanted->name);
}

/* Adds the kernel's signature to the message. */
static ww_status fail_with_signature(const binding *bound, const char *advice)
{
    text description = {0};
    signature_describe(bound->signature, &description);
    set_error("%s\n  %s%s", ww_last_error(), text_string(&description), advice);
    text_free(&description);
    return WW_ERROR_ARGUMENT;
}

static ww_status check_names_are_known(const binding *bound)
{
    const kernel_signature *signature = bound->signature;
    string_list known = {0};
    for (size_t i = 0; i < signature->parameter_count; i++)
        string_list_add(&known, "%s", signature->parameters[i].name);
    for (size_t i = 0; i < signature->variable_count; i++)
        string_list_add(&known, "%s", signature->variables[i].value.name);

    ww_status status = string_list_status(&known);
    for (const setting *each = NULL;
         status == WW_OK && (each = settings_next(bound->words, OPTION_ARGUMENT, each));) {
        char name[NAME_BYTES];
        setting_name(each, name, sizeof name);
        if (string_list_has(&known, name))
            continue;
        const char *nearest = string_nearest(name, &known);
        set_error("%s has no parameter `%s`", signature->name, name);
        if (nearest)
            set_error("%s; did you mean `%s`?", ww_last_error(), nearest);
        setting_blame(each, WW_ERROR_ARGUMENT);
        status = fail_with_signature(bound, "");
    }
    string_list_free(&known);
    return status;
}

static ww_status check_scalars_are_given(const binding *bound)
{
    text missing = {0};
    text advice = {0};
    text_add(&advice, "\n  for example: warpwatch run");
    settings_write_typed(bound->words, &advice);
    for (size_t i = 0; i < bound->signature->parameter_count; i++) {
        const parameter *scalar = &bound->signature->parameters[i];
        if (scalar->is_pointer || argument_for(bound, scalar) ||
            (parameter_is_integer(scalar) && is_size_name(scalar->name)))
            continue;
        text_join(&missing, ", ", scalar->name);
        text_printf(&advice, " %s=1", scalar->name);
        for (size_t lane = 1; lane < scalar->lanes; lane++)
            text_add(&advice, ",1");
    }
    ww_status status = WW_OK;
    if (missing.size > 0) {
        set_error("%s needs a value for %s", bound->signature->name, text_string(&missing));
        status = fail_with_signature(bound, text_string(&advice));
    }
    text_free(&missing);
    text_free(&advice);
    return status;
}

static ww_status check_types_are_fillable(const binding *bound)
{
    for (size_t i = 0; i < bound->signature->parameter_count; i++) {
        const parameter *each = &bound->signature->parameters[i];
        if (each->type == WW_TYPE_BYTES && (each->lanes > 1 || !each->is_pointer))
            return FAIL(WW_ERROR_UNSUPPORTED,
                        "`%s` of %s is or points to a struct or a pointer, and arguments can only "
                        "describe numbers, vectors and arrays of them\n"
                        "  pass its fields as separate parameters, or launch it from C",
                        each->name, bound->signature->name);
    }
    return WW_OK;
}

static ww_status add_buffer(binding *bound, const parameter *owner, bool is_variable)
{
    size_t index = bound->layout.buffer_count++;
    const setting *given = argument_for(bound, owner);
    job_buffer *buffer = &bound->layout.buffers[index];
    *buffer = (job_buffer){.type = owner->type,
                           .is_variable = is_variable,
                           .keeps_initialiser = is_variable && !given};
    FORMAT(buffer->name, "%s", owner->name);
    bound->lanes[index] = owner->lanes;
    bound->origins[index] = given;
    if (!given) {
        bound->sources[index] = array_source_default(owner->type);
        return WW_OK;
    }
    text declaration = {0};
    parameter_describe(owner, &declaration);
    array_request request = {given, bound->source_path, owner->type, text_string(&declaration),
                             &bound->names};
    ww_status status = array_source_read(&request, &bound->sources[index]);
    text_free(&declaration);
    return setting_blame(given, status);
}

/* Follows `same:` to the parameter that owns the buffer. */
static ww_status find_owner(const binding *bound, const parameter *pointer, const parameter **owner)
{
    *owner = pointer;
    for (size_t steps = 0; steps <= bound->signature->parameter_count; steps++) {
        const setting *given = argument_for(bound, *owner);
        if (!given || !string_starts(setting_assigned(given), ALIAS_PREFIX))
            return WW_OK;
        const char *name = setting_assigned(given) + strlen(ALIAS_PREFIX);
        *owner = signature_find(bound->signature, name);
        if (!*owner || !(*owner)->is_pointer)
            return setting_blame(given, FAIL(WW_ERROR_ARGUMENT, "%s has no array `%s`",
                                             bound->signature->name, name));
        if ((*owner)->type != pointer->type)
            return setting_blame(given, FAIL(WW_ERROR_ARGUMENT, "`%s` is %s and `%s` is %s",
                                             pointer->name, element_info(pointer->type)->name, name,
                                             element_info((*owner)->type)->name));
    }
    return setting_blame(argument_for(bound, pointer),
                         FAIL(WW_ERROR_ARGUMENT, "`%s` depends on itself", pointer->name));
}

static ww_status add_buffers(binding *bound)
{
    const kernel_signature *signature = bound->signature;
    job_layout *layout = &bound->layout;
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const parameter *pointer = &signature->parameters[i];
        const parameter *owner;
        if (!pointer->is_pointer)
            continue;
        WW_TRY(find_owner(bound, pointer, &owner));
        size_t buffer = 0;
        while (buffer < layout->buffer_count &&
               !string_equal(layout->buffers[buffer].name, owner->name))
            buffer++;
        if (buffer == layout->buffer_count)
            WW_TRY(add_buffer(bound, owner, false));
        layout->relocations[layout->relocation_count++] =
            (relocation){pointer->offset_bytes, buffer};
    }
    for (size_t i = 0; i < signature->variable_count; i++) {
        const parameter *value = &signature->variables[i].value;
        if (!value->is_pointer && !signature_find(signature, value->name))
            WW_TRY(add_buffer(bound, value, true));
    }
    return WW_OK;
}

static ww_status size_buffer(binding *bound, size_t index)
{
    job_buffer *buffer = &bound->layout.buffers[index];
    array_source *source = &bound->sources[index];
    size_t lanes = bound->lanes[index];
    /* A variable's lanes are all of its elements. */
    if (buffer->is_variable) {
        WW_TRY(array_source_count(source, 1, lanes, &bound->names, &buffer->count));
        if (buffer->count != lanes)
            return FAIL(WW_ERROR_ARGUMENT, "`%s` has %zu elements, not %zu", buffer->name, lanes,
                        buffer->count);
    } else {
        WW_TRY(array_source_count(source, lanes, bound->count, &bound->names, &buffer->count));
    }
    buffer->shape = source->given.shape;
    if (buffer->shape.rank == 0 && lanes > 1 && !buffer->is_variable)
        buffer->shape = (array_shape){2, {buffer->count / lanes, lanes}};
    buffer->offset_bytes = bound->layout.snapshot_bytes;
    bound->layout.snapshot_bytes += round_up(buffer_bytes(buffer), SNAPSHOT_ALIGNMENT_BYTES);
    return array_source_finish(source, buffer->count, bound->count, &bound->names);
}

static ww_status read_vector(binding *bound, const parameter *vector, byte_span list, void *slot)
{
    for (size_t lane = 0; lane < vector->lanes; lane++) {
        if (!list.data)
            break;
        number value;
        WW_TRY(expression_element(span_take(&list, ','), vector->type, &bound->names, &value));
        element_set(vector->type, slot, lane, value);
        if (lane + 1 == vector->lanes && !list.data)
            return WW_OK;
    }
    return FAIL(WW_ERROR_ARGUMENT, "`%s` takes a list of %zu numbers", vector->name, vector->lanes);
}

static ww_status pack_scalars(binding *bound)
{
    for (size_t i = 0; i < bound->signature->parameter_count; i++) {
        const parameter *scalar = &bound->signature->parameters[i];
        void *slot = bound->layout.parameters.bytes + scalar->offset_bytes;
        const setting *given = argument_for(bound, scalar);
        if (scalar->is_pointer)
            continue;
        if (scalar->lanes > 1) {
            byte_span list = string_span(setting_assigned(given));
            WW_TRY(setting_blame(given, read_vector(bound, scalar, list, slot)));
            continue;
        }
        number value;
        WW_TRY(binding_scalar(bound, scalar, &value));
        element_set(scalar->type, slot, 0, value);
    }
    return WW_OK;
}

static ww_status choose_shape(binding *bound)
{
    const kernel_signature *signature = bound->signature;
    if ((signature->traits.indexes_threads_in_2d && !settings_find(bound->words, OPTION_BLOCK)) ||
        (signature->traits.indexes_blocks_in_2d && !settings_find(bound->words, OPTION_GRID)))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s indexes in more than one dimension, so its launch shape cannot be guessed\n"
                    "  give one, as in --block 16,16 --grid 1024/16,768/16",
                    signature->name);
    if (signature->traits.uses_dynamic_shared && !settings_find(bound->words, OPTION_SHARED))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s uses extern __shared__ memory, whose size cannot be guessed\n"
                    "  give it in bytes, as in --shared 4*block",
                    signature->name);
    launch_shape *shape = &bound->layout.shape;
    uint64_t shared_bytes = 0;
    WW_TRY(binding_extents(bound, OPTION_BLOCK, shape->block));
    WW_TRY(binding_extents(bound, OPTION_GRID, shape->grid));
    WW_TRY(binding_count_option(bound, OPTION_SHARED, UINT32_MAX, &shared_bytes));
    shape->shared_bytes = shared_bytes;
    return WW_OK;
}

static ww_status bind(binding *bound)
{
    WW_TRY(check_types_are_fillable(bound));
    WW_TRY(check_names_are_known(bound));
    WW_TRY(check_scalars_are_given(bound));
    /* A list may not use a count that arrays still to be read would decide. */
    bound->is_finding_count = true;
    WW_TRY(add_buffers(bound));
    bound->is_finding_count = false;
    WW_TRY(binding_find_count(bound, &bound->count));
    WW_TRY(pack_scalars(bound));
    for (size_t i = 0; i < bound->layout.buffer_count; i++)
        WW_TRY(setting_blame(bound->origins[i], size_buffer(bound, i)));
    WW_TRY(binding_count_option(bound, OPTION_SEED, INT64_MAX, &bound->seed));
    return choose_shape(bound);
}

ww_status binding_create(const settings *words, const char *source_path,
                         const kernel_signature *signature, binding **bound)
{
    binding *created = calloc(1, sizeof *created);
    if (!created)
        return FAIL_MEMORY();
    created->words = words;
    created->source_path = source_path;
    created->signature = signature;
    created->names = (name_scope){binding_look_up, created};
    ww_status status = bind(created);
    if (status == WW_OK)
        *bound = created;
    else
        binding_free(created);
    return status;
}

void binding_free(binding *bound)
{
    for (size_t i = 0; bound && i < bound->layout.buffer_count; i++)
        array_source_free(&bound->sources[i]);
    free(bound);
}

bool binding_has_same_inputs(const binding *first, const binding *second)
{
    if (first->seed != second->seed || !layouts_have_same_buffers(&first->layout, &second->layout))
        return false;
    /* A trial writes a variable's initial value into the snapshot, and builds may differ in it. */
    for (size_t i = 0; i < first->layout.buffer_count; i++)
        if (first->layout.buffers[i].keeps_initialiser ||
            !array_sources_equal(&first->sources[i], &second->sources[i]))
            return false;
    return true;
}

bool binding_has_random_inputs(const binding *bound)
{
    for (size_t i = 0; i < bound->layout.buffer_count; i++)
        if (!bound->layout.buffers[i].keeps_initialiser &&
            fill_is_random(&bound->sources[i].pattern))
            return true;
    return false;
}

ww_status binding_make_inputs(const binding *bound, shared_memory *inputs)
{
    WW_TRY(shared_memory_create(bound->layout.snapshot_bytes, inputs));
    for (size_t i = 0; i < bound->layout.buffer_count; i++) {
        const job_buffer *buffer = &bound->layout.buffers[i];
        if (!buffer->keeps_initialiser)
            array_source_write(&bound->sources[i], bound->seed, buffer->name,
                               inputs->data + buffer->offset_bytes, buffer->count);
    }
    return WW_OK;
}
