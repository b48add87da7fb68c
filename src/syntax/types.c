/* Parsing types. */
#include "syntax/types.h"

#define KEYWORD_TYPES "void bool char short int long signed unsigned float double auto"
#define NARROW_TYPES "bool char short uchar ushort int8_t uint8_t int16_t uint16_t"
#define INTEGER_TYPES                                                                              \
    "int long signed unsigned uint ulong size_t ssize_t ptrdiff_t int32_t uint32_t int64_t "       \
    "uint64_t intptr_t uintptr_t"
#define FLOAT_TYPES "float double half __half __nv_bfloat16 nv_bfloat16"
#define WIDE_TYPES "double long ulong size_t ssize_t ptrdiff_t int64_t uint64_t intptr_t uintptr_t"

enum { DEEPEST_ALIAS = 8 };

static bool is_template_type(const parser *state, const lexeme *name)
{
    const lexeme *end =
        state->template_opening ? lexeme_after_group(state->template_opening) : NULL;
    for (const lexeme *each = state->template_opening; end && each < end; each++)
        if (lexeme_is(each, "typename class") && token_compare(&each[1].word, &name->word) == 0)
            return true;
    return false;
}

/* Past a name such as `std::array<float, 4>`. */
static const lexeme *after_type_name(const lexeme *cursor)
{
    do {
        cursor += lexeme_is(cursor, "::");
        if (cursor->word.kind != TOKEN_WORD)
            return cursor;
        cursor++;
        if (lexeme_is(cursor, "<") && lexeme_after_group(cursor))
            cursor = lexeme_after_group(cursor);
    } while (lexeme_is(cursor, "::"));
    return cursor;
}

bool type_starts_at(const parser *state, const lexeme *first)
{
    if (first->word.kind != TOKEN_WORD || parser_find_variable(state, first) ||
        lexeme_is(first, "sizeof return"))
        return false;
    if (lexeme_is(first, TYPE_QUALIFIERS " " TYPE_ATTRIBUTES " struct typename decltype"))
        return true;
    const lexeme *after = after_type_name(first);
    if (after->word.kind == TOKEN_WORD || (lexeme_is(after, "*") && lexeme_is(after + 1, ") * >")))
        return true;
    if (lexeme_is(after, "* &") && after[1].word.kind == TOKEN_WORD && lexeme_is(after + 2, "=") &&
        lexeme_is(first - 1, "; { }"))
        return true;
    const lexeme *name = lexeme_is(first, "std") ? after - 1 : first;
    size_t count;
    const item *declared = parser_find_item(state->expanded, &name->word, ITEM_TYPE, &count);
    bool is_enumerator = declared && item_is_marked(declared, "enum") &&
                         token_compare(declared->name, &name->word) != 0;
    return after == name + 1 &&
           (lexeme_is(name, KEYWORD_TYPES " " NARROW_TYPES " " INTEGER_TYPES " " FLOAT_TYPES) ||
            (declared && !is_enumerator) || is_template_type(state, name));
}

static void add_word(const parser *state, const token *word, int depth, type_facts *type)
{
    if (token_is_any(word, NARROW_TYPES))
        type->numbers = CLASS_NARROW;
    else if (token_is_any(word, FLOAT_TYPES))
        type->numbers = CLASS_FLOAT;
    else if (token_is_any(word, INTEGER_TYPES) && type->numbers == CLASS_OTHER)
        type->numbers = CLASS_INTEGER;
    type->is_wide |= token_is_any(word, WIDE_TYPES);
    type->is_unsigned |= token_is_any(word, "unsigned uint* ulong uchar ushort size_t");
    type->is_const |= token_is_any(word, "const constexpr __constant__");
    type->is_shared |= token_is(word, "__shared__");
    type->is_deduced |= token_is_any(word, "auto decltype");

    size_t count;
    const item *alias = parser_find_item(state->expanded, word, ITEM_TYPE, &count);
    if (!alias || alias->body || depth == DEEPEST_ALIAS ||
        tokens_contain(alias->first, alias->end, "<"))
        return;
    if (tokens_contain(alias->first, alias->end, "* & [ volatile"))
        workspace_refuse(state->space, state->cursor->word.line,
                         "the type `%.*s` hides a pointer or an array", (int)word->length,
                         word->start);
    for (const token *each = alias->first; each < alias->end; each++)
        if (token_compare(each, word) != 0)
            add_word(state, each, depth + 1, type);
}

type_facts type_parse_specifiers(parser *state)
{
    type_facts type = {.first = state->cursor};
    bool has_name = false;
    for (;;) {
        const lexeme *word = state->cursor;
        if (parser_accept(state, TYPE_ATTRIBUTES " decltype")) {
            parser_skip_group(state);
            has_name |= lexeme_is(word, "decltype");
        } else if (parser_accept(state, KEYWORD_TYPES)) {
            has_name = true;
        } else if (!parser_accept(state, TYPE_QUALIFIERS " struct typename")) {
            if (has_name)
                break;
            if (word->word.kind != TOKEN_WORD)
                parser_refuse(state);
            state->cursor = after_type_name(word);
            word = state->cursor - 1;
            has_name = true;
        }
        add_word(state, &word->word, 0, &type);
    }
    type.end = state->cursor;
    return type;
}

void type_parse_pointers(parser *state, type_facts *type)
{
    for (const lexeme *word = state->cursor;
         parser_accept(state, "* & && const volatile __restrict*"); word++) {
        type->pointer_depth += lexeme_is(word, "*");
        type->is_reference |= lexeme_is(word, "& &&");
        type->is_restricted |= lexeme_is(word, "__restrict*");
    }
}
