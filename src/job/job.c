/* Questions about a job, and the order of its launches. */
#include "job/job.h"

bool layout_next_step(const job_layout *layout, job_step *step)
{
    if (step->number == layout_step_count(layout))
        return false;
    for (size_t i = 0; step->number == 0 && i < layout->buffer_count; i++)
        step->holders[i] = i;
    step->iteration = step->number / layout->launch_count;
    step->launch = step->number % layout->launch_count;
    step->number++;
    for (size_t i = 0; step->iteration > 0 && step->launch == 0 && i < layout->swap_count; i++) {
        buffer_swap pair = layout->swaps[i];
        size_t held = step->holders[pair.first];
        step->holders[pair.first] = step->holders[pair.second];
        step->holders[pair.second] = held;
    }
    return true;
}

size_t buffer_bytes(const job_buffer *buffer)
{
    return buffer->count * element_info(buffer->type)->size_bytes;
}

size_t buffer_item_bytes(const job_buffer *buffer)
{
    return buffer->struct_bytes ? buffer->struct_bytes : element_info(buffer->type)->size_bytes;
}

array_view buffer_view(const job_buffer *buffer, const shared_memory *snapshot)
{
    return (array_view){buffer->type, buffer->count, snapshot->data + buffer->offset_bytes};
}

bool buffers_have_same_type(const job_buffer *first, const job_buffer *second)
{
    if (first->type != second->type || first->field_count != second->field_count ||
        first->struct_bytes != second->struct_bytes)
        return false;
    for (size_t i = 1; i <= first->field_count; i++)
        if (first[i].type != second[i].type || first[i].field_lanes != second[i].field_lanes ||
            first[i].field_offset_bytes != second[i].field_offset_bytes)
            return false;
    return true;
}

size_t launch_buffer_of(const job_launch *launch, const parameter *pointer)
{
    size_t i = 0;
    while (launch->relocations[i].position_bytes != pointer->offset_bytes)
        i++;
    return launch->relocations[i].buffer;
}

bool launch_has_distinct_arrays(const job_launch *launch)
{
    for (size_t i = 0; i < launch->relocation_count; i++)
        for (size_t j = 0; j < i; j++)
            if (launch->relocations[i].buffer == launch->relocations[j].buffer)
                return false;
    return true;
}

size_t layout_find_buffer(const job_layout *layout, const char *name)
{
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (string_equal(layout->buffers[i].name, name))
            return i;
    return SIZE_MAX;
}

size_t layout_whole_of(const job_layout *layout, size_t buffer)
{
    while (layout->buffers[buffer].is_field)
        buffer--;
    return buffer;
}

bool layout_is_captured(const job_layout *layout, size_t buffer)
{
    return layout->buffers[layout_whole_of(layout, buffer)].region != 0;
}

bool layout_is_from_other_program(const job_layout *layout, size_t buffer)
{
    return layout_is_captured(layout, buffer) &&
           !layout->buffers[layout_whole_of(layout, buffer)].is_from_main;
}

bool layout_is_joined(const job_layout *layout, size_t buffer)
{
    size_t region = layout->buffers[buffer].region;
    for (size_t i = 0; region && i < layout->buffer_count; i++)
        if (i != buffer && layout->buffers[i].region == region)
            return true;
    return false;
}

bool layout_is_swapped(const job_layout *layout, size_t buffer)
{
    for (size_t i = 0; i < layout->swap_count; i++)
        if (layout->swaps[i].first == buffer || layout->swaps[i].second == buffer)
            return true;
    return false;
}

bool layouts_have_same_buffers(const job_layout *first, const job_layout *second)
{
    for (size_t i = 0; i < first->buffer_count; i++) {
        const job_buffer *one = &first->buffers[i];
        const job_buffer *other = &second->buffers[i];
        if (!string_equal(one->name, other->name) || !buffers_have_same_type(one, other) ||
            one->count != other->count)
            return false;
    }
    return first->buffer_count == second->buffer_count;
}

ww_status job_find_buffer(const job *searched, const char *name, size_t *buffer)
{
    const job_layout *layout = &searched->layout;
    *buffer = layout_find_buffer(layout, name);
    for (size_t i = 0; *buffer == SIZE_MAX && i < layout->launch_count; i++) {
        const parameter *named = signature_find(&searched->images[i]->signature, name);
        if (named && named->is_pointer)
            *buffer = launch_buffer_of(&layout->launches[i], named);
    }
    if (*buffer != SIZE_MAX)
        return WW_OK;
    text names = {0};
    for (size_t i = 0; i < layout->buffer_count; i++)
        text_join(&names, ", ", layout->buffers[i].name);
    set_error("%s has no array or variable `%s`; it has %s",
              layout->launch_count > 1 ? "the job" : searched->images[0]->signature.name, name,
              names.size ? names.data : "none");
    text_free(&names);
    return WW_ERROR_ARGUMENT;
}

bool job_uses_clock(const job *asked)
{
    for (size_t i = 0; i < asked->layout.launch_count; i++)
        if (asked->images[i]->signature.traits.uses_clock)
            return true;
    return false;
}

bool job_uses_atomics(const job *asked)
{
    for (size_t i = 0; i < asked->layout.launch_count; i++)
        if (asked->images[i]->signature.traits.uses_atomics)
            return true;
    return false;
}

launch_constants job_constants(const job *fixed, size_t launch)
{
    const job_launch *chosen = &fixed->layout.launches[launch];
    return (launch_constants){chosen->shape, &fixed->images[launch]->signature,
                              chosen->parameters.bytes, launch_has_distinct_arrays(chosen)};
}
