/* Comments that are more than that: a file's recipe, `warpwatch: allow RULE`, and Python's `//`. */
#include "source/comments.h"

#include "source/repair.h"
#include "source/spaces.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \t\f\v"
#define LABEL "warpwatch"
#define FULL_WIDTH_COLON "\xef\xbc\x9a"

static const char *after_blanks(const char *cursor)
{
    return cursor + strspn(cursor, BLANKS);
}

static size_t name_length(const char *name, const char *joiners)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr(joiners, name[length])))
        length++;
    return length;
}

/* What follows `warpwatch:`, or NULL. `warpwatch::name` is C++. */
static const char *after_label(const char *cursor)
{
    if (strncasecmp(cursor, LABEL, strlen(LABEL)) != 0)
        return NULL;
    cursor = after_blanks(cursor + strlen(LABEL));
    if (string_starts(cursor, FULL_WIDTH_COLON))
        return after_blanks(cursor + strlen(FULL_WIDTH_COLON));
    return cursor[0] == ':' && cursor[1] != ':' ? after_blanks(cursor + 1) : NULL;
}

/* What follows the word `allow`, or NULL. `allow=1` is a parameter's value. */
static const char *after_allow(const char *words)
{
    size_t length = strcspn(words, BLANKS);
    bool is_allow = length == strlen("allow") && strncasecmp(words, "allow", length) == 0;
    return is_allow ? after_blanks(words + length) : NULL;
}

static bool lists_rule(const char *rules, const char *rule)
{
    for (;;) {
        size_t length = name_length(rules, "_-");
        if (length == strlen(rule) && strncasecmp(rules, rule, length) == 0)
            return true;
        rules = after_blanks(rules + length);
        if (*rules != ',')
            return false;
        rules = after_blanks(rules + 1);
    }
}

static bool comment_allows(const token *comment, const char *rule)
{
    text copy = {0};
    text_append(&copy, comment->start, comment->length);
    bool allows = false;
    for (const char *cursor = text_string(&copy); *cursor && !allows; cursor++) {
        const char *words = after_label(cursor);
        const char *rules = words ? after_allow(words) : NULL;
        allows = rules && lists_rule(rules, rule);
    }
    text_free(&copy);
    return allows;
}

bool source_line_allows(byte_span line, const char *rule)
{
    /* After a mark, a `#` starts no directive, which would hold its comments. */
    text plain = {0};
    text_add(&plain, ";");
    text_append_plain(&plain, line);
    token_list tokens;
    bool allows = false;
    if (tokens_read(text_span(&plain), "", &tokens) == WW_OK)
        for (size_t i = 0; i < tokens.comments.count && !allows; i++)
            allows = comment_allows(&tokens.comments.items[i], rule);
    tokens_free(&tokens);
    text_free(&plain);
    return allows;
}

/* An option or NAME=VALUE, as prose does not start. */
static bool starts_with_setting(const char *words)
{
    size_t dashes = strspn(words, "-");
    if (dashes > 0)
        return dashes <= 2 && isalpha((unsigned char)words[dashes]);
    size_t length = name_length(words, "_.");
    return length > 0 && words[length] == '=';
}

static bool holds_setting(const char *words)
{
    for (; *words; words = after_blanks(words + strcspn(words, BLANKS)))
        if (starts_with_setting(words))
            return true;
    return false;
}

/* A sentence may start with the name too. Only `// warpwatch:` is a recipe whatever follows. */
static bool is_prose(const token *comment, const char *label, const char *words)
{
    bool is_exact = token_is(comment, "//*") && string_starts(label, LABEL ":");
    return *words && !is_exact && !holds_setting(words);
}

static byte_span comment_body(const token *comment)
{
    byte_span body = {comment->start + 2, comment->length - 2};
    const char *bytes = body.data;
    if (comment->start[1] != '*' || body.size < 2 || memcmp(bytes + body.size - 2, "*/", 2) != 0)
        return body;
    body.size--;
    while (body.size > 0 && bytes[body.size - 1] == '*')
        body.size--;
    return body;
}

/* In a comment of several lines, a recipe goes on for as long as they start with settings. */
static ww_status read_comment(const token *comment, recipe_line_reader read, void *context)
{
    byte_span body = comment_body(comment);
    text plain = {0};
    bool is_in_recipe = false;
    int number = comment->line;
    ww_status status = WW_OK;
    for (byte_span line = {0}; status == WW_OK && span_next_line(body, &line); number++) {
        text_clear(&plain);
        text_append_plain(&plain, line);
        const char *start = text_string(&plain) + strspn(text_string(&plain), BLANKS "/*!");
        const char *words = after_label(start);
        if (!words && is_in_recipe && starts_with_setting(start))
            words = start;
        is_in_recipe = words && !after_allow(words) && !is_prose(comment, start, words);
        status = text_status(&plain);
        if (status == WW_OK && is_in_recipe)
            status = read(string_span(words), number, context);
    }
    text_free(&plain);
    return status;
}

static ww_status read_directive(const token *directive, recipe_line_reader read, void *context)
{
    token_list tokens;
    ww_status status =
        tokens_read((byte_span){directive->start + 1, directive->length - 1}, "", &tokens);
    for (size_t i = 0; status == WW_OK && i < tokens.comments.count; i++) {
        tokens.comments.items[i].line += directive->line - 1;
        status = read_comment(&tokens.comments.items[i], read, context);
    }
    tokens_free(&tokens);
    return status;
}

ww_status comments_read_recipe(byte_span source, const char *path, recipe_line_reader read,
                               void *context)
{
    token_list tokens;
    ww_status status = tokens_read_repaired(source, path, &tokens);
    const token_array *comments = &tokens.comments;
    const token_array *directives = &tokens.directives;
    size_t comment = 0;
    size_t directive = 0;
    while (status == WW_OK && (comment < comments->count || directive < directives->count)) {
        bool is_comment_next =
            directive == directives->count ||
            (comment < comments->count &&
             comments->items[comment].start < directives->items[directive].start);
        status = is_comment_next ? read_comment(&comments->items[comment++], read, context)
                                 : read_directive(&directives->items[directive++], read, context);
    }
    tokens_free(&tokens);
    return status;
}

enum { SHOWN_BYTES = 40, LONGEST_SYMBOL = 2 };

static bool closes_head(const token *close)
{
    int depth = 0;
    for (const token *each = close; each->kind != TOKEN_END; each--) {
        depth += token_is(each, ")") - token_is(each, "(");
        if (depth == 0)
            return token_is_any(each - 1, "if for while switch constexpr");
    }
    return false;
}

static bool ends_value(const token *last)
{
    if (token_is(last, ")"))
        return !closes_head(last);
    return last->kind == TOKEN_NUMBER || token_is(last, "]") ||
           (last->kind == TOKEN_WORD && !token_is_any(last, "else do return"));
}

static bool is_name(const token *word, const token_list *code, const char *context)
{
    char name[256];
    FORMAT(name, "%.*s", (int)word->length, word->start);
    return word->length <= LONGEST_SYMBOL || strpbrk(name, "_0123456789") ||
           token_is_any(word + 1, "( . ::") || span_has_word(string_span(context), name) ||
           tokens_contain(code->code.items, code->code.items + code->code.count, name);
}

static bool is_operand(const token *candidate)
{
    return candidate->kind == TOKEN_NUMBER ||
           (candidate->kind == TOKEN_WORD && !token_is_any(candidate, "if else and or not"));
}

/* Prose has words with no operator between them. */
static bool reads_as_divisor(const token *first, const token_list *code, const char *context)
{
    const token *value = first;
    while (token_is_any(value, "= ( - + ~"))
        value++;
    if (value->kind != TOKEN_NUMBER &&
        !(value->kind == TOKEN_WORD && is_name(value, code, context)))
        return false;
    for (; value->kind != TOKEN_END && !token_is_any(value, "; #"); value++)
        if (is_operand(value) && is_operand(value + 1))
            return false;
    return true;
}

static bool divides(const token *comment, const token *previous, const token_list *code,
                    const char *context)
{
    if (!token_is(comment, "//*") || previous->line != comment->line || !ends_value(previous))
        return false;
    token_list rest;
    bool is_divisor =
        tokens_read((byte_span){comment->start + 2, comment->length - 2}, "", &rest) == WW_OK &&
        reads_as_divisor(rest.code.items + 1, code, context);
    tokens_free(&rest);
    return is_divisor;
}

ww_status floor_division_refuse(const char *code, const char *context)
{
    token_list tokens;
    ww_status status = tokens_read(string_span(code), "the code", &tokens);
    const token *previous = tokens.code.items;
    for (size_t i = 0; status == WW_OK && i < tokens.comments.count; i++) {
        const token *comment = &tokens.comments.items[i];
        while (previous[1].kind != TOKEN_END && previous[1].start < comment->start)
            previous++;
        if (divides(comment, previous, &tokens, context))
            status = FAIL(WW_ERROR_ARGUMENT,
                          "`%.*s` would be dropped: the code is C, where `//` starts a comment and "
                          "is not Python's floor division\n  write a / b for integers, which "
                          "rounds toward zero, floor(a / b) for floats, or a comment as /* ... */",
                          (int)smaller(comment->length, SHOWN_BYTES), comment->start);
    }
    tokens_free(&tokens);
    return status;
}
