/* The words that make a job of several launches: --then, --iterations and --swap. */
#include "job/bind/sequence.h"

#include "options/recipe.h"
#include "source/edits.h"

#include <string.h>

ww_status kernel_name_substitute(const char *kernel, const char *name, const char *value,
                                 text *named)
{
    edit_list edits = {.source = string_span(kernel)};
    token whole = {.start = kernel + strcspn(kernel, "<")};
    whole.length = strlen(whole.start);
    for (token word = {0}; token_next_word(&whole, &word);)
        if (token_is(&word, name))
            edits_add(&edits, word.start, word.length, "%s", value);
    ww_status status = edits_apply(&edits, named);
    edits_free(&edits);
    return status;
}

static ww_status add_kernel(byte_span written, const settings *job_words, settings *words)
{
    text kernel = {0};
    text_append(&kernel, written.data, written.size);
    ww_status status = text_status(&kernel);
    for (const setting *each = NULL;
         status == WW_OK && (each = settings_next(job_words, OPTION_SET, each));) {
        if (!settings_is_in_force(job_words, each))
            continue;
        char name[NAME_BYTES];
        setting_name(each, name, sizeof name);
        text named = {0};
        status = kernel_name_substitute(text_string(&kernel), name, setting_assigned(each), &named);
        text_free(&kernel);
        kernel = named;
    }
    if (status == WW_OK)
        status = settings_add(words, OPTION_KERNEL, text_string(&kernel), false);
    text_free(&kernel);
    return status;
}

static ww_status check_word(const setting *word)
{
    switch (word->which) {
    case OPTION_ARGUMENT:
    case OPTION_COUNT:
    case OPTION_BLOCK:
    case OPTION_GRID:
    case OPTION_SHARED:
        return WW_OK;
    case OPTION_OPERAND:
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is neither an option nor NAME=VALUE", word->value);
    default:
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s is for the whole job, so it goes outside --then, which takes -n, --block, "
                    "--grid and --shared",
                    option_table[word->which].spelling);
    }
}

static ww_status read_launch(const setting *then, const settings *job_words, settings *words)
{
    /* A kernel's template arguments and parameter types may hold spaces. */
    const char *written = then->value + strspn(then->value, " ");
    size_t length = 0;
    for (int depth = 0; written[length] && (depth > 0 || written[length] != ' '); length++)
        depth += (strchr("<(", written[length]) != NULL) - (strchr(">)", written[length]) != NULL);
    if (length == 0 || written[0] == '-' || memchr(written, '=', length))
        return FAIL(WW_ERROR_ARGUMENT, "it must start with a kernel's name");

    string_list rest = {0};
    ww_status status = words_split(string_span(written + length), &rest);
    if (status == WW_OK)
        status = settings_parse(words, string_list_view(&rest), FOR_JOBS);
    string_list_free(&rest);
    WW_TRY(status);
    for (size_t i = 0; i < words->count; i++) {
        words->items[i].is_from_recipe = then->is_from_recipe;
        WW_TRY(check_word(&words->items[i]));
    }
    return add_kernel((byte_span){written, length}, job_words, words);
}

ww_status sequence_read_launch(const setting *then, const settings *job_words, settings *words)
{
    return setting_blame(then, read_launch(then, job_words, words));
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

ww_status binding_read_repeats(binding *bound)
{
    job_layout *layout = &bound->layout;
    const setting *iterations = settings_find(bound->words, OPTION_ITERATIONS);
    layout->iterations = 1;
    WW_TRY(binding_count_option(bound, OPTION_ITERATIONS, MOST_ITERATIONS, &layout->iterations));
    if (layout->iterations == 0)
        return setting_blame(iterations, FAIL(WW_ERROR_ARGUMENT, "it must be at least 1"));
    for (const setting *each = NULL; (each = settings_next(bound->words, OPTION_SWAP, each));) {
        WW_TRY(setting_blame(each, read_swap(each, layout)));
        if (!iterations)
            return setting_blame(each, FAIL(WW_ERROR_ARGUMENT, "arrays are swapped between "
                                                               "iterations, so give --iterations"));
    }
    return check_state_is_shared(bound);
}
