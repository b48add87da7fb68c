/* A source's recipe beside a capture. Its compile options are a part of what the source means, and
 * count. Its other words were written for the recipe's own data, and would take the baseline away
 * from the launch that the program made, so they are only reported. */
#include "job/import/capture_recipe.h"

#include "options/recipe.h"

static bool is_compile_option(option which)
{
    return which == OPTION_DEFINE || which == OPTION_INCLUDE || which == OPTION_FAST_MATH;
}

static ww_status merge_for_kernel(const char *path, byte_span source, const char *kernel,
                                  const command_request *typed, command_request *merged)
{
    command_request asked = {0};
    ww_status status = request_add(&asked, OPTION_KERNEL, kernel);
    if (status == WW_OK)
        status = request_overlay(&asked, typed);
    if (status == WW_OK)
        status = recipe_merge(path, source, &asked, merged);
    request_free(&asked);
    return status;
}

static bool recipe_names_kernel(const command_request *merged)
{
    const setting *first = merged->items;
    while (first->which != OPTION_KERNEL)
        first++;
    return first->is_from_recipe;
}

/* A capture has its kernel's full name, and a recipe may leave the namespaces out. */
static ww_status merge(const char *path, byte_span source, const char *kernel,
                       const command_request *typed, command_request *merged)
{
    for (;;) {
        WW_TRY(merge_for_kernel(path, source, kernel, typed, merged));
        const char *scope_end = strstr(kernel, "::");
        if (recipe_names_kernel(merged) || !scope_end || scope_end > kernel + strcspn(kernel, "<"))
            return WW_OK;
        kernel = scope_end + strlen("::");
        request_free(merged);
    }
}

/* Where a word of the recipe is to be listed; NULL if it would have had no effect anyway. */
static text *list_for(const command_request *merged, const setting *word, capture_recipe *sorted)
{
    if (word->which == OPTION_KERNEL) {
        /* It has chosen these lines, and says more only by its template arguments. */
        const char *arguments = strchr(word->value, '<');
        bool says_more = arguments && !string_ends(merged->launch.kernel, arguments);
        return says_more ? &sorted->others : NULL;
    }
    if (word->which == OPTION_BLOCK || word->which == OPTION_GRID || word->which == OPTION_SHARED)
        return word->is_overridden ? NULL : &sorted->shape;
    for (const setting *later = word + 1; later < merged->items + merged->count; later++)
        if (later->which == word->which && string_equal(later->name, word->name))
            return NULL;
    return is_compile_option(word->which) ? &sorted->compile_options : &sorted->others;
}

ww_status capture_recipe_read(const char *path, byte_span source, const command_request *typed,
                              command_request *options, capture_recipe *sorted)
{
    command_request merged = {0};
    ww_status status = merge(path, source, options->launch.kernel, typed, &merged);
    for (size_t i = 0; status == WW_OK && i < merged.count; i++) {
        const setting *each = &merged.items[i];
        if (!each->is_from_recipe)
            continue;
        text *list = list_for(&merged, each, sorted);
        if (list) {
            setting_write(each, list);
            status = text_status(list);
        }
        if (status == WW_OK && is_compile_option(each->which))
            status = request_add_setting(options, each);
    }
    request_free(&merged);
    return status;
}

void capture_recipe_free(capture_recipe *freed)
{
    text_free(&freed->compile_options);
    text_free(&freed->shape);
    text_free(&freed->others);
}

void capture_recipe_describe(const capture_recipe *sorted, const char *path, finding_list *findings)
{
    if (sorted->compile_options.size > 0)
        findings_note(findings, "%s is compiled with its recipe's%s", path,
                      text_string(&sorted->compile_options));
    const char *shape = text_string(&sorted->shape);
    if (*shape)
        findings_note(
            findings,
            "the recipe of %s has%s, but the captured launch is kept; to time that shape "
            "on a saved capture, add%s to the command, or to this file's entry in `compare`",
            path, shape, shape);
    if (sorted->others.size > 0)
        findings_note(findings, "with a capture, these words of the recipe of %s are not used:%s",
                      path, text_string(&sorted->others));
}
