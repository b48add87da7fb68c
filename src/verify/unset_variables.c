/* Variables that a kernel reads, and that only host code would have set. */
#include "verify/unset_variables.h"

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

bool unset_variable_find(const loaded_job *kernel, const trial *finished, text *reason)
{
    const job *work = finished->work;
    for (size_t launch = 0; !kernel->captured && launch < work->layout.launch_count; launch++) {
        const kernel_signature *signature = &work->images[launch]->signature;
        for (size_t i = 0; i < signature->variable_count; i++) {
            const variable *declared = &signature->variables[i];
            size_t index = layout_find_buffer(&work->layout, declared->value.name);
            if (!declared->is_set_by_host || index == SIZE_MAX || !stays_zero(finished, index))
                continue;
            const job_buffer *buffer = &work->layout.buffers[index];
            text_printf(reason,
                        "the kernel reads `%s`, which only host code sets, so its outputs prove "
                        "nothing: give it as %s=...",
                        buffer->name, buffer[buffer->field_count > 0].name);
            return true;
        }
    }
    return false;
}
