/* Choosing the kernel or host function that a slice starts from. */
#include "source/slice.h"

#include <string.h>

static void qualified_name(const item_list *list, const item *function, char name[NAME_BYTES])
{
    const token *first = function->name;
    while (token_is(first - 1, "::") && first[-2].kind == TOKEN_WORD)
        first -= 2;
    text joined = {0};
    for (; first <= function->name; first++)
        text_append(&joined, first->start, first->length);
    string_format(name, NAME_BYTES, "%s%s", list->scopes.items[function->scope],
                  text_string(&joined));
    text_free(&joined);
}

static bool is_specialisation(const item *function)
{
    return token_is(function->parameters - 1, ">") ||
           (token_is(function->first, "template") && token_is(function->first + 2, ">"));
}

static bool is_candidate(const item *function, bool wants_host)
{
    return function->kind == ITEM_FUNCTION && function->body && !is_specialisation(function) &&
           item_is_marked(function, "__global__") != wants_host &&
           !token_is_any(function->name, wants_host ? "main operator" : "operator");
}

bool slice_item_is_entry(const source_slice *slice, const item *declaration)
{
    if (declaration->kind != ITEM_FUNCTION ||
        token_compare(declaration->name, slice->entry->name) != 0)
        return false;
    char name[NAME_BYTES];
    char entry_name[NAME_BYTES];
    qualified_name(&slice->items, declaration, name);
    qualified_name(&slice->items, slice->entry, entry_name);
    return string_equal(name, entry_name);
}

static ww_status fail_to_choose(const source_input *input, const char *wanted,
                                const string_list *names, size_t match_count)
{
    const char *kind = input->is_host_function ? "host function" : "kernel";
    text listed = {0};
    for (size_t i = 0; i < names->count; i++)
        text_join(&listed, ", ", names->items[i]);
    const char *nearest = string_nearest(wanted, names);

    if (names->count == 0 && !input->is_host_function)
        set_error("%s defines no kernel (no __global__ function)\n"
                  "  to see where a whole program's time goes, build it and run: warpwatch profile "
                  "PROGRAM",
                  input->path);
    else if (!*wanted && names->count > 0)
        set_error("%s has %zu kernels: %s\n  choose one, as in -k %s", input->path, names->count,
                  text_string(&listed), names->items[0]);
    else if (match_count > 1)
        set_error("`%s` fits %zu %ss of %s: %s\n  give its namespace, or rename an overload",
                  wanted, match_count, kind, input->path, text_string(&listed));
    else if (nearest)
        set_error("%s has no %s `%s`; did you mean `%s`?", input->path, kind, wanted, nearest);
    else
        set_error("%s has no %s `%s`; it has %s", input->path, kind, wanted,
                  names->count ? text_string(&listed) : "none");
    text_free(&listed);
    return WW_ERROR_ARGUMENT;
}

/* 2 for the full name, 1 for the name without some outer namespaces, 0 for another. */
static int match_quality(const char *name, const char *wanted)
{
    if (!*wanted || string_equal(name, wanted))
        return 2;
    return string_ends(name, wanted) && name[strlen(name) - strlen(wanted) - 1] == ':';
}

static ww_status find_entry(const source_input *input, const char *wanted, source_slice *slice)
{
    string_list names = {0};
    size_t match_count = 0;
    int best = 1;
    for (size_t i = 0; i < slice->items.items.count; i++) {
        const item *function = &slice->items.items.items[i];
        if (!is_candidate(function, input->is_host_function))
            continue;
        char name[NAME_BYTES];
        qualified_name(&slice->items, function, name);
        string_list_add(&names, "%s", name);
        int quality = match_quality(name, wanted);
        if (quality >= best) {
            match_count = quality > best ? 1 : match_count + 1;
            best = quality;
            slice->entry = function;
        }
    }
    ww_status status = string_list_status(&names);
    if (status == WW_OK && match_count != 1)
        status = fail_to_choose(input, wanted, &names, match_count);
    string_list_free(&names);
    return status;
}

static ww_status ask_for_template_arguments(const source_slice *slice, const char *name)
{
    const token *open = slice->entry->first + 1;
    const token *end = token_after_group(open);
    text parameters = {0};
    for (const token *cursor = open; cursor < end; cursor++)
        text_printf(&parameters, "%s%.*s",
                    cursor->kind == TOKEN_WORD && !token_is(cursor - 1, "<") ? " " : "",
                    (int)cursor->length, cursor->start);
    set_error("`%s` is a template %s\n  name it with its arguments, as in '%s<...>'", name,
              text_string(&parameters), name);
    text_free(&parameters);
    return WW_ERROR_ARGUMENT;
}

ww_status slice_choose_entry(const source_input *input, source_slice *slice)
{
    const char *given = input->name ? input->name : "";
    if (string_starts(given, "::"))
        given += 2;
    const char *template_arguments = given + strcspn(given, "< ");
    char wanted[NAME_BYTES];
    FORMAT(wanted, "%.*s", (int)(template_arguments - given), given);
    WW_TRY(find_entry(input, wanted, slice));

    char name[NAME_BYTES];
    qualified_name(&slice->items, slice->entry, name);
    const token *first = slice->entry->first;
    if (!strchr(template_arguments, '<') && token_is(first, "template") &&
        token_is(first + 1, "<")) {
        if (!tokens_contain(first, token_after_group(first + 1), "="))
            return ask_for_template_arguments(slice, name);
        template_arguments = "<>";
    }
    if (!FORMAT(slice->name, "%s%s", name, template_arguments))
        return FAIL(WW_ERROR_ARGUMENT, "the name of `%s` is longer than %d bytes", name,
                    NAME_BYTES - 1);
    return WW_OK;
}
