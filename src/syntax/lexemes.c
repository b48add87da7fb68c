/* From a declaration's tokens to lexemes. */
#include "syntax/lexemes.h"

#include <string.h>

enum { MOST_LEXEMES = 20000, DEEPEST_MACROS = 32 };

typedef LIST(lexeme) lexeme_list;

/* A #define or an #undef. */
typedef struct macro_change {
    token name;
    const token *directive;
} macro_change;

typedef struct expander {
    workspace *space;
    const source_slice *expanded;
    LIST(macro_change) changes; /* of the user's macros, up to the kernel */
    int line;
    size_t depth;
    token open_macros[DEEPEST_MACROS];
} expander;

static size_t marks_in_operator(const token *first, const token *end)
{
    size_t marks = 1;
    for (size_t count = 2; count <= 3 && first + count <= end; count++) {
        const token *last = first + count - 1;
        if (last[-1].kind != TOKEN_MARK || last->start != first->start + count - 1)
            break;
        token joined = {.start = first->start, .length = count - 1 + last->length};
        if (token_is_any(&joined, "++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= <<= >>="))
            marks = count;
    }
    return marks;
}

static void add_lexeme(workspace *space, lexeme_list *list, lexeme added)
{
    if (list->count == MOST_LEXEMES)
        workspace_refuse(space, 0, "the kernel is too large to follow");
    APPEND(space, list, added);
}

static void add_tokens(workspace *space, token_range range, lexeme_list *list)
{
    for (const token *each = range.first; each < range.end;) {
        size_t marks = marks_in_operator(each, range.end);
        lexeme next = {.word = *each,
                       .start = each->start,
                       .has_space_before = each[-1].start + each[-1].length != each->start};
        next.word.length += marks - 1;
        next.end = next.start + next.word.length;
        add_lexeme(space, list, next);
        each += marks;
    }
}

/* A copy between two TOKEN_ENDs. */
static const lexeme *finish(workspace *space, const lexeme_list *list)
{
    lexeme *copy = workspace_allocate(space, (list->count + 2) * sizeof *copy);
    copy[0] = copy[list->count + 1] = (lexeme){.word = {.kind = TOKEN_END, .start = ""}};
    for (size_t i = 0; i < list->count; i++)
        copy[i + 1] = list->items[i];
    return copy + 1;
}

static const lexeme *read_body(workspace *space, byte_span body)
{
    token_list tokens;
    bool is_read = tokens_read(body, "", &tokens) == WW_OK && tokens.code.count < MOST_LEXEMES;
    size_t count = is_read ? tokens.code.count : 0;
    token *owned = tokens.code.items;
    tokens.code.items = NULL;
    tokens_free(&tokens);
    if (!is_read || LIST_PUSH(&space->blocks, owned) != WW_OK) {
        free(owned);
        workspace_refuse(space, 0, "a macro is too large to follow");
    }
    lexeme_list list = {0};
    add_tokens(space, (token_range){owned + 1, owned + count - 1}, &list);
    return finish(space, &list);
}

/* Those of the compiler and of the standard headers stay words. */
static bool is_users(const source_slice *expanded, const token *directive)
{
    return string_equal(directive->file, expanded->entry->first->file) ||
           string_is_any(directive->file, "<command*") ||
           string_list_has(&expanded->source.user_headers, directive->file);
}

static const token *last_change_of(const expander *state, const token *name)
{
    for (size_t i = state->changes.count; i-- > 0;)
        if (token_compare(&state->changes.items[i].name, name) == 0)
            return state->changes.items[i].directive;
    return NULL;
}

static void list_changes(expander *state)
{
    FOR_EACH (const token, directive, state->expanded->tokens.directives) {
        token name;
        if (directive->start > state->expanded->entry->body->start)
            break;
        if (directive_names_macro(directive, &name) &&
            (is_users(state->expanded, directive) || last_change_of(state, &name)))
            APPEND(state->space, &state->changes, ((macro_change){name, directive}));
    }
}

static bool find_macro(const expander *state, const token *word, byte_span *body)
{
    for (size_t i = 0; i < state->depth; i++)
        if (token_compare(&state->open_macros[i], word) == 0)
            return false;
    if (word->kind != TOKEN_WORD || token_is(word, "__*"))
        return false;
    const token *directive = last_change_of(state, word);
    token name;
    return directive && token_read_define(directive, &name, body) &&
           is_users(state->expanded, directive);
}

static void expand_all(expander *state, const lexeme *first, const lexeme *end, lexeme_list *made);

static const lexeme *end_of_argument(const lexeme *cursor)
{
    while (!lexeme_is(cursor, ", )"))
        cursor = lexeme_is(cursor, "(") ? lexeme_after_group(cursor) : cursor + 1;
    return cursor;
}

/* Adds the argument for a word of the macro's body, if it names a parameter. */
static bool add_argument(expander *state, const lexeme *parameters, const lexeme *arguments,
                         const lexeme *word, lexeme_list *made)
{
    for (; !lexeme_is(parameters, ")") && !lexeme_is(arguments, ")");
         parameters = end_of_argument(parameters + 1), arguments = end_of_argument(arguments + 1)) {
        if (word->word.kind != TOKEN_WORD || token_compare(&parameters[1].word, &word->word) != 0)
            continue;
        size_t first = made->count;
        expand_all(state, arguments + 1, end_of_argument(arguments + 1), made);
        if (made->count > first)
            made->items[first].has_space_before = word->has_space_before;
        return true;
    }
    return false;
}

/* Adds what the word at `use` comes to, and returns the end of its use. */
static const lexeme *expand_one(expander *state, const lexeme *use, const lexeme *end,
                                lexeme_list *made)
{
    workspace_step(state->space);
    byte_span written = {0};
    bool is_macro = find_macro(state, &use->word, &written);
    bool has_parameters = is_macro && written.size > 0 && *(const char *)written.data == '(';
    const lexeme *after = use + 1;
    if (has_parameters)
        after = after < end && lexeme_is(after, "(") ? lexeme_after_group(after) : NULL;
    if (!is_macro || !after || after > end) {
        add_lexeme(state->space, made, *use);
        return use + 1;
    }
    const lexeme *body = read_body(state->space, written);
    const lexeme *word = has_parameters ? lexeme_after_group(body) : body;
    lexeme_list filled = {0};
    for (; word && word->word.kind != TOKEN_END; word++) {
        if (lexeme_is(word, "#* __VA_ARGS__") || state->depth == DEEPEST_MACROS)
            workspace_refuse(state->space, state->line, "the macro `%.*s` is beyond its reader",
                             WORD_OF(use));
        if (!has_parameters || !add_argument(state, body, use + 1, word, &filled))
            add_lexeme(state->space, &filled, *word);
    }
    const lexeme *replaced = finish(state->space, &filled);
    size_t first = made->count;
    state->open_macros[state->depth++] = use->word;
    expand_all(state, replaced, replaced + filled.count, made);
    state->depth--;
    for (size_t i = first; i < made->count; i++)
        made->items[i].is_from_macro = true;
    if (made->count > first)
        made->items[first].has_space_before = use->has_space_before;
    if (made->count == first + 1 && !has_parameters)
        made->items[first].alias = use->word;
    return after;
}

static void expand_all(expander *state, const lexeme *first, const lexeme *end, lexeme_list *made)
{
    while (first < end)
        first = expand_one(state, first, end, made);
}

static lexeme_list read_with_pragmas(workspace *space, const source_slice *written)
{
    lexeme_list list = {0};
    const item *kernel = written->entry;
    const token *cursor = kernel->first;
    FOR_EACH (const token, directive, written->tokens.directives) {
        if (directive->start < kernel->first->start || directive->start > kernel->end[-1].start)
            continue;
        if (!directive_is(directive, "pragma"))
            workspace_refuse(space, directive->line, "it has a preprocessor directive inside it");
        const token *next = cursor;
        while (next->start < directive->start)
            next++;
        add_tokens(space, (token_range){cursor, next}, &list);
        add_lexeme(space, &list,
                   (lexeme){.word = *directive,
                            .start = directive->start,
                            .end = directive->start + directive->length});
        cursor = next;
    }
    add_tokens(space, (token_range){cursor, kernel->end}, &list);
    return list;
}

static const char *end_with_comment(const lexeme *last)
{
    if (!lexeme_is(last, "; }") || last[1].word.kind == TOKEN_END)
        return last->end;
    const char *cursor = last->end + strspn(last->end, " \t");
    return string_starts(cursor, "//") ? cursor + strcspn(cursor, "\r\n") : last->end;
}

const lexeme *lexemes_of_kernel(workspace *space, const source_slice *written,
                                const source_slice *expanded)
{
    lexeme_list plain = read_with_pragmas(space, written);
    const lexeme *use = finish(space, &plain);
    const lexeme *end = use + plain.count;
    expander state = {.space = space, .expanded = expanded};
    list_changes(&state);
    lexeme_list made = {0};
    while (use < end) {
        size_t first = made.count;
        state.line = use->word.line;
        const lexeme *after = expand_one(&state, use, end, &made);
        for (size_t i = first; i < made.count; i++) {
            made.items[i].word.line = use->word.line;
            made.items[i].start = use->start;
            made.items[i].end = end_with_comment(after - 1);
        }
        use = after;
    }
    return finish(space, &made);
}

const lexeme *lexemes_of_item(workspace *space, const item *declaration)
{
    lexeme_list list = {0};
    add_tokens(space, (token_range){declaration->first, declaration->end}, &list);
    FOR_EACH (lexeme, each, list) {
        each->is_foreign = true;
        each->word.line = 0;
    }
    return finish(space, &list);
}

const lexeme *lexeme_after_group(const lexeme *open)
{
    bool is_angle = lexeme_is(open, "<");
    int depth = 0;
    for (const lexeme *cursor = open; cursor && cursor->word.kind != TOKEN_END;) {
        if (is_angle && lexeme_is(cursor, "( [")) {
            cursor = lexeme_after_group(cursor);
            continue;
        }
        if (is_angle && lexeme_is(cursor, "; { } ) ] && || ?"))
            return NULL;
        if (is_angle)
            depth += lexeme_is(cursor, "<") - lexeme_is(cursor, ">") - 2 * lexeme_is(cursor, ">>");
        else
            depth += lexeme_is(cursor, "( [ {") - lexeme_is(cursor, ") ] }");
        cursor++;
        if (depth <= 0)
            return cursor;
    }
    return NULL;
}
