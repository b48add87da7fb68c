/* A program's functions and variables, and the side on which each runs or lies. */
#include "program/build/outline.h"

enum { DEEPEST_CLASS = 32 };

static code_side side_of(const item *function)
{
    if (item_is_marked(function, "__global__"))
        return SIDE_KERNEL;
    if (!item_is_marked(function, "__device__"))
        return item_is_marked(function, "constexpr consteval") ? SIDE_BOTH : SIDE_HOST;
    return item_is_marked(function, "__host__") ? SIDE_BOTH : SIDE_DEVICE;
}

static ww_status list_functions(outline *file, const item *found, int depth)
{
    if (found->kind == ITEM_FUNCTION)
        return LIST_PUSH(&file->functions,
                         ((outlined_function){*found, side_of(found), depth > 0}));
    if (!found->body || depth == DEEPEST_CLASS || item_is_marked(found, "enum") ||
        !item_is_marked(found, "struct class union"))
        return WW_OK;
    token *close = token_after_group(found->body) - 1;
    for (token *cursor = found->body + 1; cursor < close;) {
        if (token_is_any(cursor, "public protected private") && token_is(cursor + 1, ":")) {
            cursor += 2;
            continue;
        }
        item member = item_read(cursor, close);
        WW_TRY(list_functions(file, &member, depth + 1));
        cursor = member.end;
    }
    return WW_OK;
}

/* An operator's name has several tokens. Template arguments after a plain name do not count. */
static bool have_same_name(const item *first, const item *second)
{
    ptrdiff_t length = token_is(first->name, "operator") ? first->parameters - first->name : 1;
    for (ptrdiff_t i = 0; i < length; i++)
        if (token_compare(first->name + i, second->name + i) != 0)
            return false;
    return true;
}

/* A definition may leave the marks to its declaration. */
static void take_declared_sides(outline *file)
{
    FOR_EACH (const outlined_function, declared, file->functions) {
        if (declared->declaration.body || declared->side == SIDE_HOST ||
            declared->side == SIDE_KERNEL)
            continue;
        FOR_EACH (outlined_function, defined, file->functions)
            if (defined->side == SIDE_HOST && !defined->is_member &&
                have_same_name(&declared->declaration, &defined->declaration) &&
                !item_is_marked(&defined->declaration, "__host__"))
                defined->side = SIDE_BOTH;
    }
}

static void set_kept(token *first, const token *end, bool is_kept)
{
    for (; first < end; first++)
        first->is_kept = is_kept;
}

bool item_is_host_variable(const item *declaration)
{
    return declaration->kind == ITEM_VARIABLE &&
           !item_is_marked(declaration, DEVICE_VARIABLE_WORDS " __shared__ constexpr template");
}

static void keep_device_code(outline *file)
{
    token_array *code = &file->slice.tokens.code;
    set_kept(code->items, code->items + code->count, true);
    FOR_EACH (const item, each, file->slice.items.items)
        if (item_is_host_variable(each) && !each->body)
            set_kept(each->first, each->end, false);
    FOR_EACH (const outlined_function, each, file->functions)
        if (each->side == SIDE_HOST)
            set_kept(each->declaration.first, each->declaration.end, false);
    /* Lambdas, and the members of local classes. */
    for (token *word = code->items + 1; word->kind != TOKEN_END; word++) {
        if (word->is_kept || !token_is(word, "__device__"))
            continue;
        token *body = token_seek(word, "{ ;", "(");
        if (token_is(body, "{"))
            set_kept(word + 1, token_after_group(body), true);
    }
}

/* A kernel that was taken for anything else would run on the host. */
static ww_status check_kernels_found(const outline *file)
{
    const outlined_function *next = file->functions.items;
    const outlined_function *end = next + file->functions.count;
    for (const token *word = file->slice.tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (!token_is(word, "__global__"))
            continue;
        while (next < end && next->declaration.end <= word)
            next++;
        if (next == end || next->side != SIDE_KERNEL || word < next->declaration.first ||
            (next->is_member && next->declaration.body) ||
            (!next->declaration.body && !token_is(next->declaration.end - 1, ";")))
            return FAIL(WW_ERROR_COMPILE,
                        "%s:%d: this kernel is not a function of a namespace, or a bracket or a "
                        "semicolon is missing before it",
                        word->file, word->line);
    }
    return WW_OK;
}

ww_status outline_make(const build_settings *settings, const source_file *source,
                       expansion_purpose purpose, outline *made)
{
    *made = (outline){.slice = {.is_program = true, .is_host_pass = purpose != FOR_DEVICE_PASS}};
    source_slice *slice = &made->slice;
    WW_TRY(expansion_make(settings, source, purpose, &made->source));
    string_list_extend(&slice->source.absent_headers,
                       string_list_view(&made->source.toolkit_headers));
    WW_TRY(tokens_read(text_span(&made->source.user), source->path, &slice->tokens));
    WW_TRY(items_split(&slice->tokens, &slice->items));
    FOR_EACH (const item, each, slice->items.items)
        WW_TRY(list_functions(made, each, 0));
    take_declared_sides(made);
    keep_device_code(made);
    return check_kernels_found(made);
}

void outline_free(outline *made)
{
    slice_free(&made->slice);
    expansion_free(&made->source);
    free(made->functions.items);
    string_list_free(&made->insertions);
}

void outline_append(outline *file, token *place, const char *format, ...)
{
    text added = {0};
    text_add(&added, place->after ? place->after : "");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&added, format, arguments);
    va_end(arguments);
    file->insertions.failed |= added.failed;
    place->after = string_list_add(&file->insertions, "%s", text_string(&added));
    text_free(&added);
}

void outline_remove(outline *file, token *first, const token *end)
{
    FOR_EACH (token, directive, file->slice.tokens.directives)
        if (directive->start > first[-1].start && directive->start < end->start &&
            !token_is(directive, "#pragma ww_*"))
            directive->replacement = "";
    for (; first < end; first++) {
        first->before = first->after = NULL;
        first->replacement = "";
    }
}
