/* The job that calls a host function on another job's buffers. */
#include "job/host_call.h"

typedef struct host_call {
    const job *kernels;
    const kernel_signature *function;
    size_t default_count;
    job_layout *layout;
    text *guesses;
} host_call;

static ww_status fail_to_match(const host_call *call, const parameter *wanted)
{
    text all = {0};
    for (size_t i = 0; i < call->kernels->layout.launch_count; i++) {
        text_add(&all, "\n  ");
        signature_describe(&call->kernels->images[i]->signature, &all);
    }
    text_add(&all, "\n  ");
    signature_describe(call->function, &all);
    set_error("the kernel has nothing that suits `%s` of the reference, by name or by position%s",
              wanted->name, text_string(&all));
    text_free(&all);
    return WW_ERROR_ARGUMENT;
}

static bool pass_array(host_call *call, const parameter *wanted, size_t buffer)
{
    job_launch *launch = &call->layout->launches[0];
    const job_buffer *given = &call->layout->buffers[buffer];
    if (launch->relocation_count == MOST_PARAMETERS || given->is_field)
        return false;
    launch->relocations[launch->relocation_count++] = (relocation){wanted->offset_bytes, buffer};
    return given->type == wanted->type &&
           (!wanted->struct_bytes || given->struct_bytes == wanted->struct_bytes);
}

static bool pass_number(host_call *call, const parameter *wanted, size_t lane, number value)
{
    if (!element_fits(wanted->type, value))
        return false;
    element_set(wanted->type, call->layout->launches[0].parameters.bytes + wanted->offset_bytes,
                lane, value);
    return true;
}

static bool pass_on(host_call *call, size_t launch, const parameter *given, const parameter *wanted)
{
    const job_launch *giver = &call->kernels->layout.launches[launch];
    if (given->is_pointer != wanted->is_pointer)
        return false;
    if (wanted->is_pointer)
        return pass_array(call, wanted, launch_buffer_of(giver, given));
    if (given->lanes != wanted->lanes || wanted->type == WW_TYPE_BYTES)
        return false;
    const void *slot = giver->parameters.bytes + given->offset_bytes;
    for (size_t lane = 0; lane < wanted->lanes; lane++)
        if (!pass_number(call, wanted, lane, element_get(given->type, slot, lane)))
            return false;
    return true;
}

static bool match(host_call *call, size_t index)
{
    const job *kernels = call->kernels;
    const parameter *wanted = &call->function->slots[index];
    size_t buffer = layout_find_buffer(call->layout, wanted->name);
    if (wanted->is_pointer && buffer != SIZE_MAX)
        return pass_array(call, wanted, buffer);
    for (size_t i = 0; i < kernels->layout.launch_count; i++) {
        const parameter *named = signature_find(&kernels->images[i]->signature, wanted->name);
        if (named)
            return pass_on(call, i, named, wanted);
    }
    if (parameter_is_integer(wanted) && string_equal(wanted->name, "iterations") &&
        (layout_step_count(&kernels->layout) > 1 || kernels->layout.swap_count > 0)) {
        call->layout->iterations = 1;
        return pass_number(call, wanted, 0, kernels->layout.iterations);
    }
    const parameter *placed =
        signature_counterpart(&kernels->images[0]->signature, call->function, index);
    if (placed) {
        text_printf(call->guesses, "the reference's `%s` is the kernel's `%s`, by position\n",
                    wanted->name, placed->name);
        return pass_on(call, 0, placed, wanted);
    }
    if (parameter_is_integer(wanted) && string_equal(wanted->name, "iterations"))
        return pass_number(call, wanted, 0, 1);
    return parameter_is_integer(wanted) && is_size_name(wanted->name) &&
           pass_number(call, wanted, 0, call->default_count);
}

ww_status job_for_host_function(const job *kernels, const kernel_signature *function,
                                size_t default_count, job_layout *layout, text *guesses)
{
    host_call call = {kernels, function, default_count, layout, guesses};
    *layout = kernels->layout;
    layout->launch_count = 1;
    layout->launches[0] = (job_launch){.shape = {{1, 1, 1}, {1, 1, 1}, 0}};
    bool writes_an_array = false;
    for (size_t i = 0; i < function->slot_count; i++) {
        const parameter *wanted = &function->slots[i];
        writes_an_array |= wanted->is_pointer && !wanted->is_const;
        if (!match(&call, i))
            return fail_to_match(&call, wanted);
    }
    if (!writes_an_array)
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s() can write no array, and what a reference returns is not used\n"
                    "  have it write its result through a pointer, as the kernel does",
                    function->name);
    return WW_OK;
}
