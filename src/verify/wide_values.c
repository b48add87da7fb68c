/* Wide values for guessed float arrays. */
#include "verify/wide_values.h"

#include "verify/poison.h"

#define WIDE_FILL "uniform:-%d:%d"

bool wide_values_suit(const loaded_job *kernel, size_t buffer)
{
    const job_buffer *described = &kernel->work.layout.buffers[buffer];
    return element_info(described->type)->is_float && !kernel->bound->origins[buffer].given &&
           !described->is_variable && !layout_is_captured(&kernel->work.layout, buffer) &&
           job_may_read(&kernel->work, buffer);
}

ww_status wide_values_write(const loaded_job *kernel, size_t named, int bound,
                            const job_buffer *buffer, const shared_memory *inputs)
{
    char words[32];
    FORMAT(words, WIDE_FILL, bound, bound);
    array_source source = {.given.type = buffer->type, .fill_words = string_span(words)};
    WW_TRY(array_source_finish(&source, buffer->count, 0, NULL));
    array_source_write(&source, kernel->bound->seed, kernel->work.layout.buffers[named].name,
                       inputs->data + buffer->offset_bytes, buffer->count);
    return WW_OK;
}

void wide_values_spell(const loaded_job *kernel, int bound, text *words)
{
    const job_layout *layout = &kernel->work.layout;
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (wide_values_suit(kernel, i))
            text_printf(words, "%s%s=" WIDE_FILL, words->size ? " " : "", layout->buffers[i].name,
                        bound, bound);
}
