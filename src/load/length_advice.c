/* What to say when a kernel leaves an array whose length was a guess. */
#include "load/length_advice.h"

#include "job/bind/buffers.h"

/* An index above this is one below zero, as unsigned. */
static const int64_t least_wrapped_index = (int64_t)UINT32_MAX - INT16_MAX;

static bool is_guessed(const binding *bound, size_t buffer)
{
    return buffer != SIZE_MAX && !bound->layout.buffers[buffer].is_field &&
           !binding_has_length(bound, buffer);
}

/* A length that holds all that the job was seen to touch of a buffer, if its guessed one does not;
 * else 0. */
static size_t sufficient_length(const loaded_job *asked, size_t buffer)
{
    const job_buffer *whole = &asked->bound->layout.buffers[buffer];
    size_t length = asked->sizes->sufficient_lengths[buffer];
    size_t item_bytes = whole->struct_bytes
                            ? whole->struct_bytes
                            : asked->bound->lanes[buffer] * buffer_item_bytes(whole);
    return length * item_bytes > buffer_bytes(whole) ? length : 0;
}

/* They keep each array's fill, and fix a count that the new lengths would otherwise set. */
static void write_sufficient_words(const loaded_job *asked, text *words)
{
    const binding *bound = asked->bound;
    for (size_t i = 0; i < bound->layout.buffer_count; i++) {
        size_t length = is_guessed(bound, i) ? sufficient_length(asked, i) : 0;
        byte_span fill_words = bound->sources[i].fill_words;
        if (length > 0)
            text_printf(words, "%s%s=%.*s@%zu", words->size ? " " : "",
                        bound->layout.buffers[i].name, (int)fill_words.size,
                        (const char *)fill_words.data, length);
    }
    if (words->size > 0 && bound->count_origin != COUNT_GIVEN)
        text_printf(words, " -n %zu", bound->count);
}

static bool is_one_for_each_thread(const job_layout *layout, size_t length)
{
    for (const job_launch *launch = layout->launches;
         launch < layout->launches + layout->launch_count; launch++)
        if (shape_blocks(&launch->shape) * shape_block_threads(&launch->shape) == length)
            return true;
    return false;
}

/* The message's first line says what happened, and the rest what to do. */
static void advise(const loaded_job *checked, size_t buffer, const char *message, text *advice)
{
    const char *name = checked->bound->layout.buffers[buffer].name;
    size_t length = sufficient_length(checked, buffer);
    if (length == 0) {
        text_printf(advice, "%s\nthe length of `%s` was a guess", message, name);
        return;
    }
    text_printf(advice, "%.*s\nthe length of `%s` was a guess: ", (int)strcspn(message, "\n"),
                message, name);
    if (is_one_for_each_thread(&checked->bound->layout, length))
        text_printf(advice, "guard the last of the %zu threads with `if (i < n)`", length);
    else
        text_add(advice, "guard the index");
    text words = {0};
    write_sufficient_words(checked, &words);
    text_printf(advice, ", or if it is meant to be longer, add %s", text_string(&words));
    text_free(&words);
}

void loaded_job_advise_on_findings(const loaded_job *checked, finding_list *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        finding *found = &findings->items[i];
        if (!string_equal(found->rule, "out-of-bounds") || found->is_length_guessed ||
            !found->has_index || found->index < 0 || found->index >= least_wrapped_index)
            continue;
        size_t buffer = layout_find_buffer(&checked->bound->layout, found->array);
        if (!is_guessed(checked->bound, buffer))
            continue;
        text advice = {0};
        advise(checked, buffer, found->message, &advice);
        findings_reword(findings, found, "%s", text_string(&advice));
        found->is_length_guessed = true;
        text_free(&advice);
    }
}

ww_status loaded_job_advise_on_fault(const loaded_job *faulted, ww_status status)
{
    if (status != WW_ERROR_FAULT || !faulted->bound)
        return status;
    const binding *bound = faulted->bound;
    text names = {0};
    for (size_t i = 0; i < bound->layout.buffer_count; i++)
        if (is_guessed(bound, i))
            text_printf(&names, "%s`%s`", names.size ? ", " : "", bound->layout.buffers[i].name);
    text words = {0};
    write_sufficient_words(faulted, &words);
    if (words.size > 0)
        set_error("%s\n  the length of an array that it leaves was a guess: guard the index, or "
                  "add %s",
                  ww_last_error(), text_string(&words));
    else if (names.size > 0)
        set_error("%s\n  the length of %s was a guess: NAME=FILL@COUNT gives another",
                  ww_last_error(), text_string(&names));
    text_free(&words);
    text_free(&names);
    return status;
}
