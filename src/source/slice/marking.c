/* Marking what the entry reaches by name. Names are not resolved, so all of a name's overloads
 * stay; what only the host could compile never does. */
#include "source/slice/marking.h"

#include <stdlib.h>
#include <string.h>

#define DEVICE_FUNCTION_MARKS "__device__ constexpr consteval"
#define DEVICE_VARIABLE_MARKS "__device__ __constant__ __shared__ __managed__"

enum { DEEPEST_MEMBER = 8 };

typedef struct search {
    source_slice *slice;
    LIST(const item *) pending; /* items that are kept, and whose words are still to follow */
    bool *is_followed;          /* for each of the declared names */
    name_index macros;          /* of the directives that define or undefine one */
    token *macro_names;
    LIST(const token *) unexpanded; /* kept directives whose words are still to follow */
    ww_status status;
} search;

static bool is_host_constant(const item *variable)
{
    return item_is_marked(variable, "constexpr") ||
           (item_is_marked(variable, "const") &&
            !item_is_marked(variable, "* string vector map dim3 extern"));
}

static bool is_usable(const search *state, const item *declaration, const token *word)
{
    if (item_is_marked(declaration, "__global__"))
        return false;
    if (declaration->kind == ITEM_TYPE) /* The preludes have these. */
        return !token_is_any(word, "int8_t int64_t uint64_t size_t clock_t ulong");
    if (state->slice->is_for_host)
        return !token_is(word, "main");
    if (declaration->kind == ITEM_FUNCTION)
        return item_is_marked(declaration, DEVICE_FUNCTION_MARKS);
    return item_is_marked(declaration, DEVICE_VARIABLE_MARKS) || is_host_constant(declaration);
}

static void set_kept(token *first, const token *end, bool is_kept)
{
    for (; first < end; first++)
        first->is_kept = is_kept;
}

static void drop_host_members(const item *type, int depth)
{
    token *limit = token_after_group(type->body) - 1;
    /* With a brace missing, the item ends before the group does. */
    if (limit > type->end)
        limit = type->end;
    for (token *cursor = type->body + 1; cursor < limit;) {
        if (token_is_any(cursor, "public private protected")) {
            cursor += 2;
            continue;
        }
        item member = item_read(cursor, limit);
        bool is_defaulted = token_is_any(member.end - 2, "default delete");
        if (member.kind == ITEM_FUNCTION && !is_defaulted &&
            !item_is_marked(&member, DEVICE_FUNCTION_MARKS))
            set_kept(member.first, member.end, false);
        if (member.kind == ITEM_TYPE && member.body && !item_is_marked(&member, "enum") &&
            depth < DEEPEST_MEMBER)
            drop_host_members(&member, depth + 1);
        cursor = member.end;
    }
}

/* NVRTC refuses a `const float` computed from another, and accepts the same as constexpr. */
static void make_constexpr(const item *variable)
{
    if (item_is_marked(variable, DEVICE_VARIABLE_MARKS " constexpr"))
        return;
    for (token *cursor = variable->first; cursor < variable->head_end; cursor++) {
        if (token_is(cursor, "const")) {
            cursor->replacement = "constexpr";
            return;
        }
    }
}

/* No host code is left to share managed memory with, and C++17 has no `register`. */
static void replace_needless_words(const item *declaration)
{
    for (token *word = declaration->first; word < declaration->end; word++) {
        if (token_is(word, "__managed__"))
            word->replacement = item_is_marked(declaration, "__device__") ? "" : "__device__";
        if (token_is(word, "register"))
            word->replacement = "";
    }
}

static void keep_item(search *state, const item *declaration)
{
    if (declaration->first->is_kept)
        return;
    set_kept(declaration->first, declaration->end, true);
    replace_needless_words(declaration);
    if (!state->slice->is_for_host && declaration->kind == ITEM_TYPE && declaration->body &&
        !item_is_marked(declaration, "enum"))
        drop_host_members(declaration, 0);
    if (!state->slice->is_for_host && declaration->kind == ITEM_VARIABLE)
        make_constexpr(declaration);
    if (LIST_PUSH(&state->pending, declaration) != WW_OK)
        state->status = WW_ERROR_MEMORY;
}

/* A host constant that a call computes may not compile, so a namesake must not draw it in. */
static bool is_hidden(const item *variable, const item *user, const token *word)
{
    return user && !item_is_marked(variable, DEVICE_VARIABLE_MARKS " constexpr") &&
           tokens_contain(variable->head_end, variable->end, "(") &&
           item_declares_inside(user, word) && !token_is(word - 1, "::");
}

/* `user` is the item that holds the word; NULL for a directive or the kernel's name. */
static void follow_word(search *state, const token *word, const item *user)
{
    const item_list *list = &state->slice->items;
    size_t first = names_find(&list->names, word);
    if (token_is(word, "operator") || !names_match(&list->names, first, word) ||
        state->is_followed[first])
        return;
    bool is_member = user && token_is_any(word - 1, ". ->");
    state->is_followed[first] = true;
    for (size_t i = first; names_match(&list->names, i, word); i++) {
        const item *declaration = &list->items.items[list->names.items[i].item];
        if (!is_usable(state, declaration, word))
            continue;
        if (declaration->kind == ITEM_VARIABLE && (is_member || is_hidden(declaration, user, word)))
            state->is_followed[first] = false;
        else
            keep_item(state, declaration);
    }
}

static void follow_pending(search *state)
{
    while (state->pending.count > 0) {
        const item *declaration = state->pending.items[--state->pending.count];
        for (const token *cursor = declaration->first; cursor < declaration->end; cursor++)
            if (cursor->is_kept && cursor->kind == TOKEN_WORD)
                follow_word(state, cursor, declaration);
    }
}

/* An operator is called without its name, so it stays when all the file's types that it takes do.
 */
static bool is_needed_operator(const search *state, const item *function)
{
    const item_list *list = &state->slice->items;
    if (function->kind != ITEM_FUNCTION || !token_is(function->name, "operator") ||
        function->first->is_kept || token_is(function->name - 1, "::") ||
        !is_usable(state, function, function->name))
        return false;
    const token *end = token_after_group(function->parameters);
    for (const token *word = function->parameters; word < end; word++) {
        if (token_is_any(word, "ostream istream"))
            return false;
        for (size_t i = names_find(&list->names, word); names_match(&list->names, i, word); i++) {
            const item *named = &list->items.items[list->names.items[i].item];
            if (named->kind == ITEM_TYPE && !named->first->is_kept)
                return false;
        }
    }
    return true;
}

static void follow_everything(search *state)
{
    while (state->pending.count > 0) {
        follow_pending(state);
        FOR_EACH (const item, each, state->slice->items.items)
            if (is_needed_operator(state, each))
                keep_item(state, each);
    }
}

static ww_status index_macros(search *state)
{
    const token_array *directives = &state->slice->tokens.directives;
    state->macro_names = calloc(directives->count + 1, sizeof(token));
    if (!state->macro_names)
        return FAIL_MEMORY();
    for (size_t i = 0; i < directives->count; i++) {
        const token *directive = &directives->items[i];
        token *name = &state->macro_names[i];
        if (token_is_any(directive, "#define* #undef*") && token_next_word(directive, name) &&
            token_next_word(directive, name))
            WW_TRY(LIST_PUSH(&state->macros, ((declared_name){name, i})));
    }
    names_sort(&state->macros);
    return WW_OK;
}

static void keep_macro(search *state, const token *word)
{
    const name_index *macros = &state->macros;
    for (size_t i = names_find(macros, word); names_match(macros, i, word); i++) {
        token *directive = &state->slice->tokens.directives.items[macros->items[i].item];
        if (directive->is_kept)
            return;
        directive->is_kept = true;
        if (LIST_PUSH(&state->unexpanded, directive) != WW_OK)
            state->status = WW_ERROR_MEMORY;
    }
}

/* The preprocessor leaves macros unexpanded in pragmas and in the kernel's name. Only those
 * macros are defined again: any other would be expanded a second time. */
static void follow_unexpanded(search *state, const token *whole)
{
    for (;;) {
        for (token word = {0}; token_next_word(whole, &word);) {
            follow_word(state, &word, NULL);
            keep_macro(state, &word);
        }
        if (state->unexpanded.count == 0)
            return;
        whole = state->unexpanded.items[--state->unexpanded.count];
    }
}

static void keep_pragmas(search *state)
{
    const token *next = state->slice->tokens.code.items + 1;
    FOR_EACH (token, directive, state->slice->tokens.directives) {
        while (next->kind != TOKEN_END && next->start < directive->start)
            next++;
        bool is_packing = memmem(directive->start, directive->length, " pack", 5) != NULL;
        if (token_is(directive, "#pragma*") &&
            ((next->is_kept && next[-1].is_kept) || is_packing)) {
            directive->is_kept = true;
            follow_unexpanded(state, directive);
        }
    }
}

/* Pragmas stay or go with the code around them. */
static void keep_all_directives(search *state)
{
    FOR_EACH (token, directive, state->slice->tokens.directives) {
        token word = {0};
        token_next_word(directive, &word);
        bool is_system_include =
            token_is(&word, "include") && memchr(directive->start, '<', directive->length);
        directive->is_kept = !is_system_include && !token_is(directive, "#pragma*");
        while (token_next_word(directive, &word))
            follow_word(state, &word, NULL);
    }
}

static void keep_using_directives(const search *state)
{
    const item_list *list = &state->slice->items;
    FOR_EACH (const item, directive, list->items) {
        if (directive->kind != ITEM_USING_NAMESPACE)
            continue;
        const token *name = directive->end - 2;
        bool is_declared =
            token_is(name, "std") ||
            (!state->slice->is_for_host && token_is_any(name, "cooperative_groups cub nvcuda"));
        if (is_declared || items_have_namespace(list, name))
            set_kept(directive->first, directive->end, true);
    }
}

static void mark_reached(search *state)
{
    const source_slice *slice = state->slice;
    FOR_EACH (const item, each, slice->items.items)
        if (slice_item_is_entry(slice, each))
            keep_item(state, each);
    if (slice->is_as_is)
        keep_all_directives(state);
    const char *arguments = slice->name + strcspn(slice->name, "<");
    follow_unexpanded(state, &(token){.start = arguments, .length = strlen(arguments)});
    follow_everything(state);
    keep_pragmas(state);
    follow_everything(state);
    keep_using_directives(state);
}

ww_status slice_mark_reached(source_slice *slice)
{
    search state = {.slice = slice};
    state.is_followed = calloc(slice->items.names.count + 1, sizeof(bool));
    state.status = state.is_followed ? index_macros(&state) : FAIL_MEMORY();
    if (state.status == WW_OK)
        mark_reached(&state);
    free(state.unexpanded.items);
    free(state.macros.items);
    free(state.macro_names);
    free(state.is_followed);
    free(state.pending.items);
    return state.status;
}
