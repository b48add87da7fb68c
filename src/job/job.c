/* Questions about a job, and the job that calls a host function on the same buffers. */
#include "job/job.h"

#include "job/settings.h"

#include <string.h>

size_t buffer_bytes(const job_buffer *buffer)
{
    return buffer->count * element_info(buffer->type)->size_bytes;
}

array_view buffer_view(const job_buffer *buffer, const shared_memory *snapshot)
{
    return (array_view){buffer->type, buffer->count, snapshot->data + buffer->offset_bytes};
}

size_t layout_buffer_of(const job_layout *layout, const parameter *pointer)
{
    size_t i = 0;
    while (layout->relocations[i].position_bytes != pointer->offset_bytes)
        i++;
    return layout->relocations[i].buffer;
}

bool layouts_have_same_buffers(const job_layout *first, const job_layout *second)
{
    for (size_t i = 0; i < first->buffer_count; i++) {
        const job_buffer *one = &first->buffers[i];
        const job_buffer *other = &second->buffers[i];
        if (!string_equal(one->name, other->name) || one->type != other->type ||
            one->count != other->count)
            return false;
    }
    return first->buffer_count == second->buffer_count;
}

bool layout_has_distinct_arrays(const job_layout *layout)
{
    for (size_t i = 0; i < layout->relocation_count; i++)
        for (size_t j = 0; j < i; j++)
            if (layout->relocations[i].buffer == layout->relocations[j].buffer)
                return false;
    return true;
}

ww_status job_find_buffer(const job *searched, const char *name, size_t *buffer)
{
    const kernel_signature *signature = &searched->image->signature;
    const job_layout *layout = &searched->layout;
    const parameter *named = signature_find(signature, name);
    if (named && named->is_pointer) {
        *buffer = layout_buffer_of(layout, named);
        return WW_OK;
    }
    text names = {0};
    for (*buffer = 0; *buffer < layout->buffer_count; ++*buffer) {
        if (string_equal(layout->buffers[*buffer].name, name))
            break;
        text_join(&names, ", ", layout->buffers[*buffer].name);
    }
    ww_status status = WW_OK;
    if (*buffer == layout->buffer_count)
        status = FAIL(WW_ERROR_ARGUMENT, "%s has no array or variable `%s`; it has %s",
                      signature->name, name, names.size ? names.data : "none");
    text_free(&names);
    return status;
}

launch_constants job_constants(const job *fixed)
{
    return (launch_constants){fixed->layout.shape, &fixed->image->signature,
                              fixed->layout.parameters.bytes,
                              layout_has_distinct_arrays(&fixed->layout)};
}

static ww_status fail_to_match(const kernel_signature *kernel, const kernel_signature *function,
                               const parameter *wanted)
{
    text both = {0};
    text_add(&both, "\n  ");
    signature_describe(kernel, &both);
    text_add(&both, "\n  ");
    signature_describe(function, &both);
    set_error("the kernel has nothing that suits `%s` of the reference, by name or by position%s",
              wanted->name, text_string(&both));
    text_free(&both);
    return WW_ERROR_ARGUMENT;
}

static bool pass_on(const job *kernel, const parameter *given, const parameter *wanted,
                    job_layout *layout)
{
    if (given->is_pointer != wanted->is_pointer)
        return false;
    if (wanted->is_pointer) {
        layout->relocations[layout->relocation_count++] =
            (relocation){wanted->offset_bytes, layout_buffer_of(&kernel->layout, given)};
        return given->type == wanted->type;
    }
    if (given->lanes != wanted->lanes || wanted->type == WW_TYPE_BYTES)
        return false;
    for (size_t lane = 0; lane < wanted->lanes; lane++) {
        number value =
            element_get(given->type, kernel->layout.parameters.bytes + given->offset_bytes, lane);
        if (!element_fits(wanted->type, value))
            return false;
        element_set(wanted->type, layout->parameters.bytes + wanted->offset_bytes, lane, value);
    }
    return true;
}

ww_status job_for_host_function(const job *kernel, const kernel_signature *function,
                                size_t default_count, job_layout *layout, text *guesses)
{
    const kernel_signature *signature = &kernel->image->signature;
    *layout = kernel->layout;
    layout->shape = (launch_shape){{1, 1, 1}, {1, 1, 1}, 0};
    layout->relocation_count = 0;
    bool writes_an_array = false;
    for (size_t i = 0; i < function->parameter_count; i++) {
        const parameter *wanted = &function->parameters[i];
        const parameter *given = signature_counterpart(signature, function, i);
        writes_an_array |= wanted->is_pointer && !wanted->is_const;
        if (given && !string_equal(given->name, wanted->name))
            text_printf(guesses, "the reference's `%s` is the kernel's `%s`, by position\n",
                        wanted->name, given->name);
        if (given && pass_on(kernel, given, wanted, layout))
            continue;
        if (given || !parameter_is_integer(wanted) || !is_size_name(wanted->name) ||
            !element_fits(wanted->type, default_count))
            return fail_to_match(signature, function, wanted);
        element_set(wanted->type, layout->parameters.bytes + wanted->offset_bytes, 0,
                    default_count);
    }
    if (!writes_an_array)
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s() can write no array, and what a reference returns is not used\n"
                    "  have it write its result through a pointer, as the kernel does",
                    function->name);
    return WW_OK;
}
