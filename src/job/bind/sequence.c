/* Repeating a job's launches: --iterations and --swap. */
#include "job/bind/sequence.h"

#include "job/bind/scope.h"

#include <string.h>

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

ww_status binding_read_repeats(binding *bound)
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
