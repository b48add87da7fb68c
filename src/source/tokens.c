/* Cutting C++ text into tokens. */
#include "source/tokens.h"

#include "source/file_names.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_ANGLES = 32 };

typedef struct scanner {
    const char *cursor;
    const char *end;
    const char *file;
    int line;
    bool is_line_start;
    size_t token_count;
    int depths[3]; /* of ( [ and { */
} scanner;

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

static bool starts(const char *cursor, const char *end, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(end - cursor) >= length && memcmp(cursor, prefix, length) == 0;
}

static const char *after(const char *cursor, const char *end, const char *closer, size_t length)
{
    const char *found = memmem(cursor, (size_t)(end - cursor), closer, length);
    return found ? found + length : end;
}

static const char *end_of_line(const char *cursor, const char *end)
{
    const char *found = memchr(cursor, '\n', (size_t)(end - cursor));
    return found ? found : end;
}

/* An unclosed literal ends with its line. */
static const char *end_of_quoted(const char *cursor, const char *end)
{
    char quote = *cursor++;
    while (cursor < end && *cursor != quote && *cursor != '\n')
        cursor += *cursor == '\\' && cursor + 1 < end ? 2 : 1;
    return cursor < end && *cursor == quote ? cursor + 1 : cursor;
}

static const char *end_of_raw_string(const char *quote, const char *end)
{
    char closer[20];
    const char *open = memchr(quote, '(', smaller((size_t)(end - quote), sizeof closer - 2));
    if (!open)
        return end_of_quoted(quote, end);
    FORMAT(closer, ")%.*s\"", (int)(open - quote - 1), quote + 1);
    return after(open, end, closer, strlen(closer));
}

static const char *end_of_directive(const char *cursor, const char *end)
{
    while (cursor < end && *cursor != '\n') {
        if (starts(cursor, end, "\\\n") || starts(cursor, end, "\\\r\n"))
            cursor = after(cursor, end, "\n", 1);
        else if (starts(cursor, end, "//"))
            return end_of_line(cursor, end);
        else if (starts(cursor, end, "/*"))
            cursor = after(cursor + 2, end, "*/", 2);
        else if (*cursor == '"')
            cursor = end_of_quoted(cursor, end);
        else
            cursor++;
    }
    return cursor;
}

static const char *end_of_number(const char *cursor, const char *end)
{
    for (cursor++; cursor < end; cursor++) {
        bool is_sign = (*cursor == '+' || *cursor == '-') && strchr("eEpP", cursor[-1]);
        bool is_separator = *cursor == '\'' && cursor + 1 < end && is_word_byte(cursor[1]);
        if (!is_word_byte(*cursor) && *cursor != '.' && !is_sign && !is_separator)
            break;
    }
    return cursor;
}

static const char *end_of_word(const char *cursor, const char *end)
{
    while (cursor < end && is_word_byte(*cursor))
        cursor++;
    return cursor;
}

static const char *scan_token(const scanner *state, token_kind *kind)
{
    const char *cursor = state->cursor;
    const char *end = state->end;
    *kind = TOKEN_COMMENT;
    if (starts(cursor, end, "//"))
        return end_of_line(cursor, end);
    if (starts(cursor, end, "/*"))
        return after(cursor + 2, end, "*/", 2);
    *kind = TOKEN_DIRECTIVE;
    if (*cursor == '#' && state->is_line_start)
        return end_of_directive(cursor, end);
    *kind = TOKEN_STRING;
    if (*cursor == '"' || *cursor == '\'')
        return end_of_quoted(cursor, end);
    if (starts(cursor, end, "R\""))
        return end_of_raw_string(cursor + 1, end);
    *kind = TOKEN_NUMBER;
    const char *digit = *cursor == '.' && cursor + 1 < end ? cursor + 1 : cursor;
    if (isdigit((unsigned char)*digit))
        return end_of_number(cursor, end);
    *kind = TOKEN_WORD;
    if (is_word_byte(*cursor))
        return end_of_word(cursor, end);
    *kind = TOKEN_MARK;
    return cursor + (starts(cursor, end, "::") || starts(cursor, end, "->") ? 2 : 1);
}

static void advance(scanner *state, const char *target)
{
    for (; state->cursor < target; state->cursor++) {
        if (*state->cursor == '\n') {
            state->line++;
            state->is_line_start = true;
        }
    }
}

/* `#line 12 "file"`, or the preprocessor's `# 12 "file"`, numbers the line that follows it. */
static bool apply_line_marker(scanner *state, const token *directive, string_list *files)
{
    const char *end = directive->start + directive->length;
    if (!token_is(directive, "# *") && !token_is(directive, "#line *"))
        return false;
    const char *cursor = after(directive->start, end, " ", 1);
    if (cursor == end || !isdigit((unsigned char)*cursor))
        return false;
    int line = 0;
    for (; cursor < end && isdigit((unsigned char)*cursor) && line < INT_MAX / 100; cursor++)
        line = line * 10 + (*cursor - '0');
    state->line = line - 1;

    text name = {0};
    cursor = after(cursor, end, "\"", 1);
    text_add_decoded_literal(&name, (byte_span){cursor, (size_t)(end - cursor)});
    if (name.size > 0 && !string_equal(text_string(&name), state->file)) {
        string_list_add(files, "%s", text_string(&name));
        state->file = files->items[files->count - 1];
    }
    text_free(&name);
    return true;
}

/* The limits bound the memory, and the time that matching brackets takes. */
static ww_status check_limits(scanner *state, const token *next)
{
    static const char brackets[] = "()[]{}";
    if (++state->token_count > MOST_TOKENS)
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s:%d: the source has more tokens than the limit of %d\n  give a large table "
                    "as a data file",
                    next->file, next->line, MOST_TOKENS);
    const char *bracket = next->kind == TOKEN_MARK ? strchr(brackets, *next->start) : NULL;
    if (!bracket)
        return WW_OK;
    int *depth = &state->depths[(bracket - brackets) / 2];
    *depth += (bracket - brackets) % 2 == 0 ? 1 : -(*depth > 0);
    if (*depth > DEEPEST_BRACKETS)
        return FAIL(WW_ERROR_ARGUMENT, "%s:%d: brackets are nested more than %d deep", next->file,
                    next->line, DEEPEST_BRACKETS);
    return WW_OK;
}

ww_status tokens_read(byte_span contents, const char *path, token_list *tokens)
{
    *tokens = (token_list){0};
    string_list_add(&tokens->files, "%s", path);
    WW_TRY(string_list_status(&tokens->files));
    const char *start = contents.size ? contents.data : "";
    scanner state = {.cursor = start + utf8_mark_size(start, contents.size),
                     .end = start + contents.size,
                     .file = tokens->files.items[0],
                     .line = 1,
                     .is_line_start = true};
    WW_TRY(LIST_PUSH(&tokens->code, ((token){.start = start, .file = state.file})));

    while (state.cursor < state.end) {
        if (isspace((unsigned char)*state.cursor) || *state.cursor == '\\' || !*state.cursor) {
            advance(&state, state.cursor + 1);
            continue;
        }
        token next = {.line = state.line, .file = state.file, .start = state.cursor};
        const char *end = scan_token(&state, &next.kind);
        next.length = (size_t)(end - next.start);
        advance(&state, end);
        WW_TRY(check_limits(&state, &next));
        if (next.kind == TOKEN_COMMENT) {
            WW_TRY(LIST_PUSH(&tokens->comments, next));
            continue;
        }
        state.is_line_start = false;
        if (next.kind != TOKEN_DIRECTIVE)
            WW_TRY(LIST_PUSH(&tokens->code, next));
        else if (!apply_line_marker(&state, &next, &tokens->files))
            WW_TRY(LIST_PUSH(&tokens->directives, next));
    }
    WW_TRY(LIST_PUSH(&tokens->code, ((token){.start = state.end, .file = state.file})));
    return string_list_status(&tokens->files);
}

void tokens_free(token_list *tokens)
{
    free(tokens->code.items);
    free(tokens->directives.items);
    free(tokens->comments.items);
    string_list_free(&tokens->files);
    *tokens = (token_list){0};
}

static bool matches(const token *candidate, const char *pattern, size_t length)
{
    bool is_prefix = length > 1 && pattern[length - 1] == '*';
    length -= is_prefix;
    return (is_prefix ? candidate->length >= length : candidate->length == length) &&
           memcmp(candidate->start, pattern, length) == 0;
}

bool token_is(const token *candidate, const char *pattern)
{
    return matches(candidate, pattern, strlen(pattern));
}

bool token_is_any(const token *candidate, const char *patterns)
{
    while (*patterns) {
        size_t length = strcspn(patterns, " ");
        if (matches(candidate, patterns, length))
            return true;
        patterns += length + (patterns[length] == ' ');
    }
    return false;
}

bool string_is_any(const char *string, const char *patterns)
{
    return token_is_any(&(token){.start = string, .length = strlen(string)}, patterns);
}

int token_compare(const token *first, const token *second)
{
    if (first->length != second->length)
        return first->length < second->length ? -1 : 1;
    return memcmp(first->start, second->start, first->length);
}

bool token_is_doubled(const token *mark, const char *patterns)
{
    return token_is_any(mark, patterns) && token_compare(mark, mark + 1) == 0 &&
           mark[1].start == mark->start + 1;
}

bool token_starts_assignment(const token *mark)
{
    if (token_is_doubled(mark, "< >"))
        return token_is(mark + 2, "=");
    if (token_is_any(mark, "+ - * / % | & ^"))
        return token_is(mark + 1, "=") || token_is_doubled(mark, "+ -");
    return token_is(mark, "=") && !token_is(mark + 1, "=");
}

/* Editors put a space before the third. */
bool token_opens_launch(const token *mark)
{
    return token_is_doubled(mark, "<") && token_is(mark + 2, "<") &&
           !token_is(mark - 1, "operator");
}

token *token_launch_closing(const token *open)
{
    for (const token *word = open + 3; word->kind != TOKEN_END && !token_is_any(word, "; ) }");
         word = token_is_any(word, "( [ {") ? token_after_group(word) : word + 1)
        if (token_is(word, ">") && token_is(word + 1, ">") && token_is(word + 2, ">") &&
            token_is(word + 3, "("))
            return (token *)word;
    return NULL;
}

token *token_after_group(const token *open)
{
    static const char pairs[] = "()[]{}<>";
    const char *pair = strchr(pairs, *open->start);
    bool is_angle = *pair == '<';
    int depth = 0;
    token *cursor = (token *)open;
    while (cursor->kind != TOKEN_END) {
        int mark = cursor->kind == TOKEN_MARK && cursor->length == 1 ? *cursor->start : 0;
        /* Not every `<` is a bracket, so that search gives up at the statement's end. */
        if (is_angle && (mark == ';' || mark == '{' || mark == ')' || depth > DEEPEST_ANGLES))
            return (token *)open + 1;
        if (is_angle && mark == '(') {
            cursor = token_after_group(cursor);
            continue;
        }
        bool is_shift =
            mark == '<' && (token_is_doubled(cursor, "<") || token_is_doubled(cursor - 1, "<"));
        depth += (mark == pair[0] && !is_shift) - (mark == pair[1]);
        cursor++;
        if (depth == 0)
            break;
    }
    return cursor;
}

token *token_seek(const token *cursor, const char *enders, const char *openers)
{
    while (cursor->kind != TOKEN_END && !token_is_any(cursor, enders))
        cursor = token_is_any(cursor, openers) ? token_after_group(cursor) : cursor + 1;
    return (token *)cursor;
}

bool token_next_element(const token *open, token_range *element)
{
    const token *cursor = element->end ? element->end : open;
    if (cursor != open && !token_is(cursor, ","))
        return false;
    const char *enders = token_is(open, "<") ? ", ; ) >" : ", ; )";
    *element = (token_range){cursor + 1, token_seek(cursor + 1, enders, "( [ { <")};
    return element->end > element->first;
}

bool token_follows_space(const token *next)
{
    if (token_is(next - 1, ","))
        return true;
    return next[-1].start + next[-1].length != next->start && !token_is_any(next - 1, "( [") &&
           !token_is_any(next, ") ] ,");
}

void tokens_spell(token_range range, text *spelt)
{
    for (const token *each = range.first; each < range.end; each++) {
        text_add(spelt, each > range.first && token_follows_space(each) ? " " : "");
        text_append(spelt, each->start, each->length);
    }
}

bool tokens_contain(const token *first, const token *end, const char *patterns)
{
    for (; first < end; first++)
        if (token_is_any(first, patterns))
            return true;
    return false;
}

bool token_next_word(const token *whole, token *word)
{
    const char *end = whole->start + whole->length;
    const char *cursor = word->start ? word->start + word->length : whole->start;
    while (cursor < end && !is_word_byte(*cursor))
        cursor++;
    *word = (token){.kind = TOKEN_WORD, .start = cursor};
    word->length = (size_t)(end_of_word(cursor, end) - cursor);
    return word->length > 0;
}

bool span_has_word(byte_span bytes, const char *word)
{
    token whole = {.start = bytes.data, .length = bytes.size};
    for (token each = {0}; token_next_word(&whole, &each);)
        if (token_is(&each, word))
            return true;
    return false;
}

bool directive_is(const token *directive, const char *words)
{
    token word = {0};
    return token_next_word(directive, &word) && token_is_any(&word, words);
}

bool directive_names_macro(const token *directive, token *name)
{
    *name = (token){0};
    return token_next_word(directive, name) && token_is_any(name, "define undef") &&
           token_next_word(directive, name);
}

bool token_read_define(const token *directive, token *name, byte_span *body)
{
    if (!directive_is(directive, "define") || !directive_names_macro(directive, name))
        return false;
    const char *start = name->start + name->length;
    *body = (byte_span){start, directive->length - (size_t)(start - directive->start)};
    return true;
}
