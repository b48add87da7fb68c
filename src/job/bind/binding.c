/* Binding a request to kernels' signatures, which gives a job. */
#include "job/bind/binding.h"

#include "job/bind/buffers.h"
#include "job/bind/pointers.h"
#include "job/bind/validate.h"
#include "job/structs.h"

/* A vector or an array that is passed by value takes a list or a fill. */
static ww_status read_lanes(const launch_scope *scope, const parameter *vector, void *slot)
{
    scoped_setting word = scope_argument(scope, vector->name);
    const name_scope *names = &word.scope->names;
    array_request request = {word.given, scope->bound->source_path, vector->type, NULL, names,
                             NULL};
    array_source source;
    size_t count = 0;
    ww_status status = array_source_read(&request, &source);
    if (status == WW_OK)
        status = array_source_count(&source, 1, vector->lanes, names, &count);
    if (status == WW_OK && count != vector->lanes)
        status = FAIL(WW_ERROR_ARGUMENT, "`%s` takes a list of %zu numbers", vector->name,
                      vector->lanes);
    if (status == WW_OK)
        status = array_source_finish(&source, count, scope->count, names);
    if (status == WW_OK)
        array_source_write(&source, scope->bound->seed, vector->name, slot, count);
    array_source_free(&source);
    return setting_blame(word.given, status);
}

static ww_status pack_scalars(launch_scope *scope)
{
    job_launch *launch = &scope->bound->layout.launches[scope->index];
    for (size_t i = 0; i < scope->signature->slot_count; i++) {
        const parameter *scalar = &scope->signature->slots[i];
        void *slot = launch->parameters.bytes + scalar->offset_bytes;
        if (scalar->is_pointer)
            continue;
        const setting *given = scope_argument(scope, scalar->name).given;
        if (setting_is_held(given) && given->held.type == scalar->type &&
            given->held.count * element_info(scalar->type)->size_bytes == scalar->size_bytes &&
            !scope_takes_own_count(scope, scalar)) {
            memcpy(slot, given->held.data, scalar->size_bytes);
            continue;
        }
        if (scalar->lanes > 1) {
            WW_TRY(read_lanes(scope, scalar, slot));
            continue;
        }
        number value;
        WW_TRY(scope_scalar(scope, scalar, &value));
        element_set(scalar->type, slot, 0, value);
    }
    return WW_OK;
}

ww_status scope_check_shape(const launch_scope *scope)
{
    const kernel_signature *signature = scope->signature;
    if ((signature->traits.indexes_threads_in_2d && !scope_block(scope)) ||
        (signature->traits.indexes_blocks_in_2d && !scope_grid(scope)))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s indexes in more than one dimension, so its launch shape cannot be guessed\n"
                    "  give one, as in --block 16,16 --grid 1024/16,768/16",
                    signature->name);
    if (scope_grid(scope))
        return WW_OK;
    return size_check_block(scope->bound->layout.launches[scope->index].shape.block,
                            signature->name, &signature->traits);
}

static ww_status choose_shape(launch_scope *scope)
{
    const kernel_signature *signature = scope->signature;
    if (signature->traits.uses_dynamic_shared && !scope_shared(scope))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s uses extern __shared__ memory, whose size cannot be guessed\n"
                    "  give it in bytes, as in --shared 4*block",
                    signature->name);
    launch_shape *shape = &scope->bound->layout.launches[scope->index].shape;
    uint64_t shared_bytes = 0;
    WW_TRY(scope_block_extents(scope, shape->block));
    WW_TRY(scope_grid_extents(scope, shape->grid));
    WW_TRY(scope_count(scope, scope_shared(scope), UINT32_MAX, &shared_bytes));
    shape->shared_bytes = shared_bytes;
    return WW_OK;
}

static ww_status bind_launch(launch_scope *scope)
{
    binding *bound = scope->bound;
    size_t first_buffer = bound->layout.buffer_count;
    WW_TRY(scope_check_types(scope));
    WW_TRY(scope_check_scalars_are_given(scope));
    /* A list may not use a count that arrays still to be read would decide. */
    scope->is_finding_count = true;
    WW_TRY(scope_add_buffers(scope));
    scope->is_finding_count = false;
    WW_TRY(scope_find_count(scope, &scope->count));
    scope->has_count = true;
    WW_TRY(scope_count(bound->scopes, bound->options->seed, INT64_MAX, &bound->seed));
    WW_TRY(pack_scalars(scope));
    WW_TRY(binding_size_buffers(bound, first_buffer));
    return choose_shape(scope);
}

static ww_status find_swapped(const job_layout *layout, byte_span written, size_t *buffer)
{
    char name[NAME_BYTES];
    FORMAT(name, "%.*s", (int)written.size, (const char *)written.data);
    *buffer = layout_find_buffer(layout, name);
    if (*buffer == SIZE_MAX)
        return FAIL(WW_ERROR_ARGUMENT, "the job has no array `%s` of its own", name);
    if (layout->buffers[*buffer].is_variable || layout->buffers[*buffer].is_field)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is a %s, and only whole arrays can be swapped", name,
                    layout->buffers[*buffer].is_field ? "field" : "variable");
    return WW_OK;
}

static ww_status read_swap(const setting *given, job_layout *layout)
{
    byte_span second = string_span(given->value);
    byte_span first = span_take(&second, ',');
    if (!second.data || memchr(second.data, ',', second.size))
        return FAIL(WW_ERROR_ARGUMENT, "it takes two arrays, as in --swap in,out");
    if (layout->swap_count == MOST_SWAPS)
        return FAIL(WW_ERROR_ARGUMENT, "a job has at most %d swaps", MOST_SWAPS);
    buffer_swap pair;
    WW_TRY(find_swapped(layout, first, &pair.first));
    WW_TRY(find_swapped(layout, second, &pair.second));
    const job_buffer *one = &layout->buffers[pair.first];
    const job_buffer *other = &layout->buffers[pair.second];
    if (one == other)
        return FAIL(WW_ERROR_ARGUMENT, "it takes two different arrays");
    if (!buffers_have_same_type(one, other) || one->count != other->count)
        return FAIL(
            WW_ERROR_ARGUMENT,
            "they must be alike in type and length, but `%s` is %s[%zu] and `%s` is %s[%zu]",
            one->name, element_info(one->type)->name, one->count, other->name,
            element_info(other->type)->name, other->count);
    layout->swaps[layout->swap_count++] = pair;
    return WW_OK;
}

/* Each launch has its own module, and only what has a name can be carried between them. */
static ww_status check_state_is_shared(const binding *bound)
{
    size_t keepers = 0;
    for (size_t i = 0; i < bound->layout.launch_count; i++) {
        const kernel_signature *signature = bound->scopes[i].signature;
        keepers += signature->traits.has_hidden_state;
        if (keepers > 1)
            return FAIL(WW_ERROR_UNSUPPORTED,
                        "%s and an earlier launch use a variable that launches cannot share: a "
                        "static one in a function, a template, or one of compiled code\n"
                        "  make it a plain __device__ variable of the file",
                        signature->name);
    }
    return WW_OK;
}

/* --iterations and --swap. */
static ww_status read_repeats(binding *bound)
{
    job_layout *layout = &bound->layout;
    const setting *iterations = bound->options->iterations;
    layout->iterations = 1;
    WW_TRY(scope_count(bound->scopes, iterations, MOST_ITERATIONS, &layout->iterations));
    if (layout->iterations == 0)
        return setting_blame(iterations, FAIL(WW_ERROR_ARGUMENT, "it must be at least 1"));
    for (const setting *each = bound->options->swaps; each; each = each->next) {
        WW_TRY(setting_blame(each, read_swap(each, layout)));
        if (!iterations)
            return setting_blame(each, FAIL(WW_ERROR_ARGUMENT, "arrays are swapped between "
                                                               "iterations, so give --iterations"));
    }
    return check_state_is_shared(bound);
}

static ww_status bind(binding *bound, const launch_spec *specs)
{
    size_t launch_count = bound->layout.launch_count;
    for (size_t i = 0; i < launch_count; i++)
        WW_TRY(setting_blame(specs[i].origin, specs_check_names(specs, launch_count, i)));
    for (size_t i = 0; i < launch_count; i++)
        WW_TRY(setting_blame(specs[i].origin, bind_launch(&bound->scopes[i])));
    bound->count = bound->scopes[0].count;
    return read_repeats(bound);
}

ww_status binding_create(const launch_spec *specs, size_t launch_count, const char *source_path,
                         binding **bound)
{
    binding *created = calloc(1, sizeof *created);
    if (!created)
        return FAIL_MEMORY();
    for (size_t i = 0; i < launch_count; i++)
        created->scopes[i] = (launch_scope){.bound = created,
                                            .index = i,
                                            .signature = specs[i].signature,
                                            .options = specs[i].options,
                                            .names = {scope_look_up, &created->scopes[i]}};
    created->options = specs[0].options;
    created->source_path = source_path;
    if (specs[0].learned)
        created->learned = *specs[0].learned;
    created->names = created->scopes[0].names;
    created->layout.launch_count = launch_count;
    ww_status status = bind(created, specs);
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
        if (!buffer->keeps_initialiser && buffer->field_count == 0)
            array_source_write(&bound->sources[i], bound->seed, buffer->name,
                               inputs->data + buffer->offset_bytes, buffer->count);
    }
    /* The checker may see the inputs before any worker has. */
    for (size_t i = 0; i < bound->layout.buffer_count; i++)
        if (!bound->layout.buffers[i].keeps_initialiser)
            structs_pack(&bound->layout.buffers[i], inputs);
    return WW_OK;
}
