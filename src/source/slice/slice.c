/* The front end's steps, and choosing the kernel or host function that a slice starts from. */
#include "source/slice/slice.h"

#include "source/repair.h"
#include "source/slice/conditions.h"
#include "source/slice/marking.h"
#include "source/slice/templates.h"
#include "source/slice/write.h"

#include <string.h>

enum { MOST_LISTED = 40 };

/* The parts of a word such as `image::scale<4>(float *, int)`. */
typedef struct entry_name {
    const char *whole;
    token_list tokens;
    text name;
    text template_arguments;
    const token *parameters; /* the `(`, or NULL */
} entry_name;

static ww_status read_entry_name(const char *given, entry_name *wanted)
{
    *wanted = (entry_name){.whole = given};
    WW_TRY(tokens_read(string_span(given), "", &wanted->tokens));
    const token *cursor = wanted->tokens.code.items + 1;
    cursor += token_is(cursor, "::");
    for (; cursor->kind != TOKEN_END && !token_is_any(cursor, "< ("); cursor++)
        text_append(&wanted->name, cursor->start, cursor->length);
    if (token_is(cursor, "<")) {
        const token *end = token_after_group(cursor);
        if (!token_is(end - 1, ">"))
            return FAIL(WW_ERROR_ARGUMENT, "`%s` does not close its template arguments", given);
        text_append(&wanted->template_arguments, cursor->start,
                    (size_t)(end[-1].start + 1 - cursor->start));
        cursor = end;
    }
    if (token_is(cursor, "(") && token_is(token_after_group(cursor) - 1, ")")) {
        wanted->parameters = cursor;
        cursor = token_after_group(cursor);
    }
    if (cursor->kind != TOKEN_END)
        return FAIL(WW_ERROR_ARGUMENT,
                    "`%s` is not a function's name\n  write it as in scale, 'sum<int, 64>' or "
                    "'scale(float *, int)'",
                    given);
    return WW_OK;
}

/* 2 for the full name, 1 for the name without some outer namespaces, 0 for another. */
static int match_name(const char *name, const char *wanted)
{
    if (!*wanted || string_equal(name, wanted))
        return 2;
    return string_ends(name, wanted) && name[strlen(name) - strlen(wanted) - 1] == ':';
}

/* 0 if it does not fit. The name counts most, then the parameters, then being a template. */
static int match_quality(const item_list *list, const item *function, const entry_name *wanted)
{
    char name[NAME_BYTES];
    item_qualified_name(list, function, name);
    int by_name = match_name(name, text_string(&wanted->name));
    if (by_name == 0)
        return 0;
    int by_types = wanted->parameters ? item_match_parameters(function, wanted->parameters) : 1;
    if (by_types == 0)
        return 0;
    bool is_template = item_template_opening(function) != NULL;
    bool by_kind = wanted->name.size > 0 && is_template == (wanted->template_arguments.size > 0);
    return 100 * by_name + 10 * by_types + by_kind;
}

/* Lists those that fit at least so well. Returns their number. */
static size_t list_choices(const source_input *input, const item_list *list,
                           const entry_name *wanted, int quality, string_list *choices)
{
    size_t count = 0;
    FOR_EACH (const item, function, list->items) {
        if (!item_defines_entry(function, input->is_host_function) ||
            match_quality(list, function, wanted) < quality || count++ >= MOST_LISTED)
            continue;
        text choice = {0};
        item_write_choice(list, function, "", &choice);
        if (wanted->parameters && !string_ends(text_string(&choice), ")"))
            item_write_parameter_types(function, &choice);
        string_list_add(choices, "%s", text_string(&choice));
        text_free(&choice);
    }
    return count;
}

ww_status slice_fail_without_kernel(const source_input *input)
{
    return FAIL(WW_ERROR_ARGUMENT,
                "%s defines no kernel (no __global__ function)\n"
                "  to see where a whole program's time goes, build it and run: warpwatch profile "
                "PROGRAM",
                input->path);
}

/* `best` is the quality that several share, or 0 if none fits. */
static ww_status fail_to_choose(const source_input *input, const item_list *list,
                                const entry_name *wanted, int best)
{
    const char *kind = input->is_host_function ? "host function" : "kernel";
    string_list names = {0};
    size_t count = list_choices(input, list, wanted, best, &names);
    text listed = {0};
    for (size_t i = 0; i < names.count; i++)
        text_join(&listed, ", ", names.items[i]);
    text_add(&listed, count > names.count ? "..." : "");
    const char *nearest = string_nearest(wanted->whole, &names);
    const char *first = names.count ? names.items[0] : "";
    const char *quote = strchr(first, '(') ? "'" : "";

    if (count == 0 && !input->is_host_function)
        slice_fail_without_kernel(input);
    else if (!*wanted->whole && count > 0)
        set_error("%s has %zu kernels: %s\n  choose one, as in -k %s%s%s", input->path, count,
                  text_string(&listed), quote, first, quote);
    else if (best > 0)
        set_error("`%s` fits %zu %ss of %s: %s\n  give its namespace or its parameters' types, as "
                  "in %s%s%s",
                  wanted->whole, count, kind, input->path, text_string(&listed), quote, first,
                  quote);
    else if (nearest && !wanted->parameters)
        set_error("%s has no %s `%s`; did you mean `%s`?", input->path, kind, wanted->whole,
                  nearest);
    else
        set_error("%s has no %s `%s`; it has %s", input->path, kind, wanted->whole,
                  count ? text_string(&listed) : "none");
    text_free(&listed);
    string_list_free(&names);
    return WW_ERROR_ARGUMENT;
}

static ww_status find_entry(const source_input *input, const entry_name *wanted,
                            source_slice *slice)
{
    size_t match_count = 0;
    int best = 0;
    FOR_EACH (const item, function, slice->items.items) {
        if (!item_defines_entry(function, input->is_host_function))
            continue;
        int quality = match_quality(&slice->items, function, wanted);
        if (quality > 0 && quality >= best) {
            match_count = quality > best ? 1 : match_count + 1;
            best = quality;
            slice->entry = function;
        }
    }
    return match_count == 1 ? WW_OK : fail_to_choose(input, &slice->items, wanted, best);
}

static ww_status ask_for_template_arguments(const source_slice *slice, const char *name)
{
    const token *open = item_template_opening(slice->entry);
    text parameters = {0};
    tokens_spell((token_range){open, token_after_group(open)}, &parameters);
    string_list instances = {0};
    item_find_instances(&slice->items, slice->entry, &instances);
    text example = {0};
    item_write_choice(&slice->items, slice->entry, instances.count ? instances.items[0] : "<...>",
                      &example);
    set_error("`%s` is a template %s\n  name it with its arguments, as in '%s'", name,
              text_string(&parameters), text_string(&example));
    text_free(&example);
    string_list_free(&instances);
    text_free(&parameters);
    return WW_ERROR_ARGUMENT;
}

/* A template with no body has only the arguments of its specialisations. */
static ww_status choose_specialisation(const source_slice *slice, const char *name, text *arguments)
{
    if (item_find_specialisation(&slice->items, slice->entry, text_string(arguments)))
        return WW_OK;
    string_list instances = {0};
    item_find_instances(&slice->items, slice->entry, &instances);
    text listed = {0};
    for (size_t i = 0; i < smaller(instances.count, MOST_LISTED); i++)
        text_printf(&listed, "%s'%s%s'", i > 0 ? ", " : "", name, instances.items[i]);
    ww_status status = WW_OK;
    if (arguments->size == 0 && instances.count == 1)
        text_add(arguments, instances.items[0]);
    else if (instances.count > 0)
        status = FAIL(WW_ERROR_ARGUMENT,
                      "`%s` is a template with no body but its explicit specialisations\n"
                      "  name one of them: %s",
                      name, text_string(&listed));
    text_free(&listed);
    string_list_free(&instances);
    return status;
}

static ww_status name_entry(entry_name *wanted, source_slice *slice)
{
    char name[NAME_BYTES];
    item_qualified_name(&slice->items, slice->entry, name);
    if (!slice->entry->body)
        WW_TRY(choose_specialisation(slice, name, &wanted->template_arguments));
    const char *arguments = text_string(&wanted->template_arguments);
    if (!*arguments && item_template_opening(slice->entry)) {
        if (item_required_arguments(slice->entry) > 0)
            return ask_for_template_arguments(slice, name);
        arguments = "<>";
    }
    if (!FORMAT(slice->name, "%s%s", name, arguments))
        return FAIL(WW_ERROR_ARGUMENT, "the name of `%s` is longer than %d bytes", name,
                    NAME_BYTES - 1);
    slice->is_overloaded = item_is_overloaded(&slice->items, slice->entry);
    const item *special = item_find_specialisation(&slice->items, slice->entry, arguments);
    /* A template with a body names the parameters, for all of its arguments alike. */
    if (special && (!slice->entry->body || item_keeps_parameter_names(special, slice->entry)))
        slice->entry = special;
    return WW_OK;
}

static ww_status choose_entry(const source_input *input, source_slice *slice)
{
    entry_name wanted;
    ww_status status = read_entry_name(input->name ? input->name : "", &wanted);
    if (status == WW_OK)
        status = find_entry(input, &wanted, slice);
    if (status == WW_OK)
        status = name_entry(&wanted, slice);
    tokens_free(&wanted.tokens);
    text_free(&wanted.name);
    text_free(&wanted.template_arguments);
    return status;
}

static ww_status check_is_text(const source_input *input)
{
    if (input->contents.size > SOURCE_LIMIT_BYTES)
        return FAIL(WW_ERROR_ARGUMENT, "%s is larger than the limit of %d MiB", input->path,
                    SOURCE_LIMIT_BYTES >> 20);
    if (string_ends(input->path, ".ipynb"))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s is a whole notebook\n  copy the kernel's cell into a .cu file, with or "
                    "without its magics",
                    input->path);
    if (input->contents.size > 0 && memchr(input->contents.data, '\0', input->contents.size))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s holds NUL bytes, so it is UTF-16 or not source text\n  save it as UTF-8",
                    input->path);
    return WW_OK;
}

static ww_status read_tokens(const source_input *input, int architecture, source_slice *slice)
{
    if (input->is_as_is)
        return tokens_read_repaired(input->contents, input->path, &slice->tokens);
    WW_TRY(source_repair(input->contents, input->path, &slice->repaired, &slice->source.warnings));
    source_input repaired = *input;
    repaired.contents = text_span(&slice->repaired);
    host_compiler compiler;
    slice->is_as_is = host_compiler_find(&compiler) != WW_OK;
    if (slice->is_as_is)
        return tokens_read(repaired.contents, input->path, &slice->tokens);
    WW_TRY(preprocess(&compiler, &repaired, architecture, &slice->source));
    return tokens_read(text_span(&slice->source.code), input->path, &slice->tokens);
}

/* Spaces in their place could cut an operator in two, so they are not repaired. */
static ww_status refuse_colour_codes(const token_list *tokens)
{
    for (const token *each = tokens->code.items + 1; each->kind != TOKEN_END; each++)
        if (*each->start == '\033')
            return FAIL(WW_ERROR_ARGUMENT,
                        "%s:%d: the line holds a terminal's colour codes\n  save the source again "
                        "without colours",
                        each->file, each->line);
    return WW_OK;
}

ww_status slice_read(const source_input *input, int architecture, source_slice *slice)
{
    *slice = (source_slice){.is_as_is = input->is_as_is, .is_for_host = input->is_host_function};
    WW_TRY(check_is_text(input));
    WW_TRY(read_tokens(input, architecture, slice));
    WW_TRY(refuse_colour_codes(&slice->tokens));
    WW_TRY(items_split(&slice->tokens, &slice->items));
    items_link_specialisations(&slice->items);
    return WW_OK;
}

ww_status slice_reach(const source_input *input, int architecture, source_slice *slice)
{
    WW_TRY(slice_read(input, architecture, slice));
    WW_TRY(choose_entry(input, slice));
    return slice_mark_reached(slice);
}

ww_status slice_create(const source_input *input, int architecture, source_slice *slice)
{
    WW_TRY(slice_reach(input, architecture, slice));
    WW_TRY(slice_review_conditions(input, slice));
    if (!slice->is_for_host)
        slice_settle_names(slice);
    return WW_OK;
}
