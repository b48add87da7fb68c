/* The names that may be data members of a slice's structs. The compiler says which are. */
#include "source/signature/signature.h"

#define TYPE_KEYWORDS "struct class union"
#define ACCESS_KEYWORDS "public private protected"

/* The `{` of the definition that starts at `keyword`, or NULL where it starts none. */
static const token *find_body(const token *keyword)
{
    bool has_bases = false;
    for (const token *cursor = keyword + 1; cursor->kind != TOKEN_END;) {
        has_bases |= token_is(cursor, ":");
        if (token_is(cursor, "{"))
            return cursor;
        if (token_is_any(cursor, "< [") ||
            (token_is(cursor, "(") && token_is_any(cursor - 1, "alignas __align__ __attribute__")))
            cursor = token_after_group(cursor);
        else if (cursor->kind == TOKEN_WORD || token_is_any(cursor, has_bases ? ": :: ," : "::"))
            cursor++;
        else
            break;
    }
    return NULL;
}

static bool may_name_member(const token *word)
{
    return word->kind == TOKEN_WORD && word->is_kept &&
           token_is_any(word + 1, "; , [ = { : alignas __align__ __attribute__") &&
           (word[-1].kind == TOKEN_WORD || token_is_any(word - 1, "* & > , }")) &&
           !token_is_any(word - 1, TYPE_KEYWORDS " " ACCESS_KEYWORDS " enum") &&
           !token_is_any(word, TYPE_KEYWORDS
                         " " ACCESS_KEYWORDS " __* operator enum const constexpr volatile "
                         "mutable noexcept override final try inline static alignas void bool "
                         "char short int long signed unsigned float double auto");
}

/* Names that find no room are left out, and their structs are then refused for the gaps. */
static void add_member(const token *word, bool may_be_hidden, member_names *members)
{
    size_t i = 0;
    while (i < members->count && !token_is(word, members->items[i].name))
        i++;
    if (i == MOST_FIELDS || word->length >= PARAMETER_NAME_BYTES)
        return;
    FORMAT(members->items[i].name, "%.*s", (int)word->length, word->start);
    members->items[i].may_be_hidden |= may_be_hidden;
    members->count = larger(members->count, i + 1);
}

static const token *skip_until(const token *cursor, const token *end, const char *marks)
{
    while (cursor < end && !token_is_any(cursor, marks))
        cursor = token_is_any(cursor, "( [ {") ? token_after_group(cursor) : cursor + 1;
    return cursor;
}

static void read_body(const token *body, bool is_private, member_names *members)
{
    const token *end = token_after_group(body) - 1;
    bool declares_data = true;
    for (const token *cursor = body + 1; cursor < end;) {
        if (token_is_any(cursor, ACCESS_KEYWORDS) && token_is(cursor + 1, ":"))
            is_private = !token_is(cursor, "public");
        if (token_is_any(cursor, "; {"))
            declares_data = true;
        if (token_is_any(cursor, "static typedef using friend"))
            declares_data = false;
        if (declares_data && may_name_member(cursor))
            add_member(cursor, is_private || token_is(cursor + 1, ":"), members);
        if (token_is(cursor, "operator"))
            cursor = skip_until(cursor, end, "( ;");
        else if (token_is(cursor, "="))
            cursor = skip_until(cursor, end, ", ;");
        else if (token_is_any(cursor, "( [ { <"))
            cursor = token_after_group(cursor);
        else
            cursor++;
    }
}

void signature_read_members(const source_slice *slice, member_names *members)
{
    /* A macro could pass for a name, and what a virtual base holds has no fixed offset. */
    if (slice->is_as_is || slice_find(slice, "virtual"))
        return;
    for (const token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (!word->is_kept || !token_is_any(word, TYPE_KEYWORDS) || token_is(word - 1, "enum"))
            continue;
        const token *body = find_body(word);
        members->has_structs |= body != NULL;
        if (body)
            read_body(body, token_is(word, "class"), members);
    }
}
