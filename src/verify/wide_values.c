/* Wide values for guessed float arrays. */
#include "verify/wide_values.h"

#include "verify/poison.h"

#define WIDE_FILL "uniform:-%d:%d"

/* Whether a buffer of the job gets them: it holds floats, was not given, and may be read. */
static bool wide_values_suit(const loaded_job *kernel, size_t buffer)
{
    const job_buffer *described = &kernel->work.layout.buffers[buffer];
    return element_info(described->type)->is_float && !kernel->bound->origins[buffer].given &&
           !described->is_variable && !layout_is_captured(&kernel->work.layout, buffer) &&
           job_may_read(&kernel->work, buffer);
}

ww_status wide_values_prepare(const loaded_job *kernel, int bound, const job_build *base,
                              const size_t *partners, rerun *again)
{
    char words[32];
    FORMAT(words, WIDE_FILL, bound, bound);
    const job_layout *named = &kernel->work.layout;
    bool is_replaced[MOST_BUFFERS] = {false};
    for (size_t i = 0; !partners && i < named->buffer_count; i++)
        is_replaced[i] = wide_values_suit(kernel, i);
    WW_TRY(rerun_prepare(base, again));
    WW_TRY(rerun_copy_inputs(again, is_replaced));
    for (size_t i = 0; i < named->buffer_count; i++) {
        size_t own = partners ? partners[i] : i;
        if (own == SIZE_MAX || !wide_values_suit(kernel, i))
            continue;
        const job_buffer *buffer = &base->work.layout.buffers[own];
        array_source source = {.given.type = buffer->type, .fill_words = string_span(words)};
        WW_TRY(array_source_finish(&source, buffer->count, 0, NULL));
        array_source_write(&source, kernel->bound->seed, named->buffers[i].name,
                           again->inputs.data + buffer->offset_bytes, buffer->count);
    }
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
