/* Whether every path through code ends in a `return`. Falling off the end of a function that has a
 * value is undefined, and compilers only warn. */
#include "vector/programs.h"

static bool read_statement(const token **cursor);

static bool skip(const token **cursor, const char *words)
{
    bool is_there = token_is_any(*cursor, words);
    *cursor += is_there;
    return is_there;
}

static void skip_head(const token **cursor)
{
    skip(cursor, "constexpr");
    if (token_is(*cursor, "("))
        *cursor = token_after_group(*cursor);
}

/* Up to its `;`. A macro that stands for the head of a loop has braces and no `;`. */
static const token *after_simple_statement(const token *cursor)
{
    while (cursor->kind != TOKEN_END && !token_is_any(cursor, "; }")) {
        bool has_braces = token_is(cursor, "{");
        cursor = token_is_any(cursor, "( [ {") ? token_after_group(cursor) : cursor + 1;
        if (has_braces && cursor->kind == TOKEN_WORD)
            return cursor;
    }
    return cursor + token_is(cursor, ";");
}

/* Each reader moves the cursor past what it reads, and tells whether that always returns. */
static bool read_block(const token **cursor)
{
    bool returns = false;
    while ((*cursor)->kind != TOKEN_END && !skip(cursor, "}"))
        if (!skip(cursor, ";"))
            returns = read_statement(cursor);
    return returns;
}

static bool read_branches(const token **cursor)
{
    bool returns = true;
    do {
        skip_head(cursor);
        returns &= read_statement(cursor);
        if (!skip(cursor, "else"))
            return false;
    } while (skip(cursor, "if"));
    return read_statement(cursor) && returns;
}

/* A loop or a switch is taken to have a way out. */
static bool read_statement(const token **cursor)
{
    while ((*cursor)->kind == TOKEN_WORD && token_is(*cursor + 1, ":"))
        *cursor += 2;
    if (skip(cursor, "{"))
        return read_block(cursor);
    if (skip(cursor, "if"))
        return read_branches(cursor);
    if (skip(cursor, "for while switch")) {
        skip_head(cursor);
        read_statement(cursor);
        return false;
    }
    bool returns = token_is(*cursor, "return");
    if (skip(cursor, "do"))
        read_statement(cursor);
    *cursor = after_simple_statement(*cursor);
    return returns;
}

bool always_returns(const token *first)
{
    return read_block(&first);
}
