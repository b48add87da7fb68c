/* Variables that a kernel reads, and that only host code would have set. */
#include "workflow/unset_variables.h"

#include <string.h>

/* Whether it has its initial value, that is all zeros, and the run left it so. */
static bool stays_zero(const trial *finished, size_t whole)
{
    const job_buffer *buffer = &finished->work->layout.buffers[whole];
    for (size_t i = 0; i <= buffer->field_count; i++)
        if (!buffer[i].keeps_initialiser)
            return false;
    const char *bytes = buffer_view(buffer, finished->work->inputs).data;
    for (size_t i = 0; i < buffer_bytes(buffer); i++)
        if (bytes[i] != 0)
            return false;
    return !finished->facts.buffers[whole].was_changed;
}

static bool host_copies_to(const subject *kernel, const char *qualified_name)
{
    const char *name = strrchr(qualified_name, ':');
    name = name ? name + 1 : qualified_name;
    token_list tokens = {0};
    bool is_found = false;
    ww_status status = tokens_read(text_span(&kernel->source), kernel->path, &tokens);
    for (size_t i = 1; status == WW_OK && !is_found && i + 1 < tokens.code.count; i++) {
        const token *word = &tokens.code.items[i];
        token_range target = {0};
        is_found = token_is(word, "cudaMemcpyToSymbol*") && token_is(word + 1, "(") &&
                   token_next_element(word + 1, &target) &&
                   tokens_contain(target.first, target.end, name);
    }
    tokens_free(&tokens);
    return is_found;
}

/* A kernel cannot write a constant, so one with no initialiser is the host's to set. A lone
 * __device__ integer that the host sets is more often a flag or a counter that it clears. */
static bool is_set_by_host(const subject *kernel, const variable *declared,
                           const job_buffer *buffer)
{
    if (declared->is_constant_memory && !declared->has_initialiser)
        return true;
    bool may_be_flag = !declared->is_constant_memory && buffer->count == 1 &&
                       !element_info(buffer->type)->is_float;
    return !may_be_flag && host_copies_to(kernel, buffer->name);
}

bool unset_variable_find(const subject *kernel, const trial *finished, text *reason)
{
    const job *work = finished->work;
    for (size_t launch = 0; !kernel->captured && launch < work->layout.launch_count; launch++) {
        const kernel_signature *signature = &work->images[launch]->signature;
        for (size_t i = 0; i < signature->variable_count; i++) {
            const variable *declared = &signature->variables[i];
            size_t index = layout_find_buffer(&work->layout, declared->value.name);
            if (index == SIZE_MAX || !stays_zero(finished, index))
                continue;
            const job_buffer *buffer = &work->layout.buffers[index];
            if (!is_set_by_host(kernel, declared, buffer))
                continue;
            text_printf(reason,
                        "the kernel reads `%s`, which only host code sets, so its outputs prove "
                        "nothing: give it as %s=...",
                        buffer->name, buffer[buffer->field_count > 0].name);
            return true;
        }
    }
    return false;
}
