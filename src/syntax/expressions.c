/* Parsing expressions, by precedence. */
#include "syntax/expressions.h"

#include "syntax/types.h"

static const char *const binary_operators[] = {"||",    "&&",        "|",     "^",   "&",
                                               "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};

int expression_precedence(const lexeme *mark)
{
    for (size_t i = 0; i < COUNT_OF(binary_operators); i++)
        if (lexeme_is(mark, binary_operators[i]))
            return (int)i + 1;
    return 0;
}

static void parse_values(parser *state, node *whole)
{
    const char *closer = lexeme_is(state->cursor, "{") ? "}" : ")";
    parser_expect(state, "( {");
    while (!parser_accept(state, closer)) {
        parser_add_part(state, whole, expression_parse_value(state));
        if (!lexeme_is(state->cursor, closer))
            parser_expect(state, ",");
    }
}

node *expression_parse_list(parser *state)
{
    node *list = parser_open(state, NODE_LIST, NULL);
    parse_values(state, list);
    return parser_close(state, list);
}

static void parse_type(parser *state, node *cast)
{
    cast->type = type_parse_specifiers(state);
    type_parse_pointers(state, &cast->type);
}

/* As in `static_cast<float>(x)` and `float(x)`. With several values it is a constructor. */
static node *parse_conversion(parser *state)
{
    node *cast = parser_open(state, NODE_CAST, NULL);
    bool is_named = parser_accept(state, "static_cast reinterpret_cast const_cast");
    if (is_named)
        parser_expect(state, "<");
    parse_type(state, cast);
    if (is_named)
        parser_expect(state, ">");
    parse_values(state, cast);
    cast->kind = cast->parts.count == 1 ? NODE_CAST : NODE_LIST;
    return parser_close(state, cast);
}

static bool starts_template_arguments(const parser *state, const lexeme *name)
{
    size_t count;
    const lexeme *after = lexeme_is(name + 1, "<") ? lexeme_after_group(name + 1) : NULL;
    return after && lexeme_is(after, "( ::") &&
           !parser_find_item(state->expanded, &name->word, ITEM_VARIABLE, &count);
}

static node *parse_name(parser *state)
{
    node *name = parser_open(state, NODE_NAME, NULL);
    name->variable = parser_find_variable(state, state->cursor);
    parser_accept(state, "::");
    do {
        if (state->cursor->word.kind != TOKEN_WORD ||
            lexeme_is(state->cursor, "new delete throw operator this goto asm __asm*"))
            parser_refuse(state);
        name->mark = state->cursor++;
        if (!name->variable && starts_template_arguments(state, name->mark))
            parser_skip_group(state);
    } while (parser_accept(state, "::"));
    if (!name->variable && lexeme_is(state->cursor, "(")) {
        name->kind = NODE_CALL;
        parse_values(state, name);
    }
    return parser_close(state, name);
}

static node *parse_primary(parser *state)
{
    const lexeme *first = state->cursor;
    if (lexeme_is(first, "static_cast reinterpret_cast const_cast") || type_starts_at(state, first))
        return parse_conversion(state);
    node *primary = parser_open(state, NODE_LITERAL, NULL);
    if (parser_accept(state, "(")) {
        primary->kind = NODE_GROUP;
        parser_add_part(state, primary, expression_parse(state));
        parser_expect(state, ")");
    } else if (parser_accept(state, "sizeof alignof")) {
        if (!lexeme_is(state->cursor, "(") || type_starts_at(state, state->cursor + 1))
            parser_skip_group(state);
        else
            parser_add_part(state, primary, parse_primary(state));
    } else if (first->word.kind == TOKEN_NUMBER || lexeme_is(first, "true false nullptr NULL")) {
        state->cursor++;
    } else if (first->word.kind == TOKEN_STRING) {
        while (state->cursor->word.kind == TOKEN_STRING)
            state->cursor++;
    } else {
        return parse_name(state);
    }
    return parser_close(state, primary);
}

static node *parse_member(parser *state, node *object)
{
    state->cursor++;
    node *member = parser_open(state, NODE_MEMBER, object);
    if (state->cursor->word.kind != TOKEN_WORD)
        parser_refuse(state);
    state->cursor++;
    if (lexeme_is(state->cursor, "(")) {
        member->kind = NODE_CALL;
        member->is_method = true;
        parse_values(state, member);
    }
    return member;
}

static node *parse_postfix(parser *state)
{
    node *operand = parse_primary(state);
    int depth = state->depth;
    while (lexeme_is(state->cursor, "[ . -> ++ --")) {
        parser_descend(state);
        if (lexeme_is(state->cursor, ". ->")) {
            operand = parse_member(state, operand);
        } else if (lexeme_is(state->cursor, "[")) {
            operand = parser_open(state, NODE_INDEX, operand);
            state->cursor++;
            parser_add_part(state, operand, expression_parse(state));
            parser_expect(state, "]");
        } else {
            operand = parser_open(state, NODE_UNARY, operand);
            state->cursor++;
        }
        parser_close(state, operand);
    }
    state->depth = depth;
    return operand;
}

/* In `(float(x) + 1)` the brackets hold a value, though it starts with a type. */
static bool starts_cast(const parser *state)
{
    if (!lexeme_is(state->cursor, "(") || !type_starts_at(state, state->cursor + 1))
        return false;
    parser ahead = *state;
    ahead.cursor++;
    type_parse_specifiers(&ahead);
    return !lexeme_is(ahead.cursor, "( {");
}

static node *parse_unary(parser *state)
{
    bool is_cast = starts_cast(state);
    if (!is_cast && !lexeme_is(state->cursor, "+ - ! ~ * & ++ --"))
        return parse_postfix(state);
    node *unary = parser_open(state, is_cast ? NODE_CAST : NODE_UNARY, NULL);
    state->cursor++;
    if (is_cast) {
        parse_type(state, unary);
        parser_expect(state, ")");
    }
    parser_descend(state);
    parser_add_part(state, unary, parse_unary(state));
    state->depth--;
    return parser_close(state, unary);
}

static node *parse_binary(parser *state, int least_precedence)
{
    node *left = parse_unary(state);
    int depth = state->depth;
    while (expression_precedence(state->cursor) >= least_precedence) {
        parser_descend(state);
        left = parser_open(state, NODE_BINARY, left);
        state->cursor++;
        parser_add_part(state, left, parse_binary(state, expression_precedence(left->mark) + 1));
        parser_close(state, left);
    }
    state->depth = depth;
    return left;
}

node *expression_parse_value(parser *state)
{
    parser_descend(state);
    node *value =
        lexeme_is(state->cursor, "{") ? expression_parse_list(state) : parse_binary(state, 1);
    bool is_choice = lexeme_is(state->cursor, "?");
    if (is_choice || lexeme_is(state->cursor, "= += -= *= /= %= &= |= ^= <<= >>=")) {
        value = parser_open(state, is_choice ? NODE_CHOICE : NODE_ASSIGN, value);
        state->cursor++;
        if (is_choice) {
            parser_add_part(state, value, expression_parse(state));
            parser_expect(state, ":");
        }
        parser_add_part(state, value, expression_parse_value(state));
        parser_close(state, value);
    }
    state->depth--;
    return value;
}

node *expression_parse(parser *state)
{
    node *left = expression_parse_value(state);
    int depth = state->depth;
    while (lexeme_is(state->cursor, ",")) {
        parser_descend(state);
        left = parser_open(state, NODE_BINARY, left);
        state->cursor++;
        parser_add_part(state, left, expression_parse_value(state));
        parser_close(state, left);
    }
    state->depth = depth;
    return left;
}
