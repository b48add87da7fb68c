/* Telling Python's floor division from a comment of C. */
#include "source/floor_division.h"

#include "source/tokens.h"

#include <string.h>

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
