/* Parsing declarations, statements and whole functions. */
#include "syntax/statements.h"

#include "syntax/expressions.h"
#include "syntax/types.h"

static node *parse_variable(parser *state, type_facts type, variable_scope scope)
{
    node *variable = parser_open(state, NODE_VARIABLE, NULL);
    type_parse_pointers(state, &type);
    variable->mark = state->cursor;
    variable->scope = scope;
    if (state->cursor->word.kind == TOKEN_WORD)
        state->cursor++;
    else if (scope != SCOPE_PARAMETER)
        parser_refuse(state);
    while (parser_accept(state, "[")) {
        node *length = lexeme_is(state->cursor, "]") ? NULL : expression_parse(state);
        parser_expect(state, "]");
        if (scope == SCOPE_PARAMETER) {
            type.pointer_depth++;
        } else {
            parser_add_part(state, variable, length);
            type.dimension_count++;
        }
    }
    while (parser_accept(state, TYPE_ATTRIBUTES))
        parser_skip_group(state);
    variable->type = type;

    node *value = NULL;
    if (parser_accept(state, "="))
        value = expression_parse_value(state);
    else if (lexeme_is(state->cursor, "( {"))
        value = expression_parse_list(state);
    /* A parameter's default need not be its value. */
    if (scope != SCOPE_PARAMETER) {
        parser_add_part(state, variable, value);
        variable->value = value;
    }
    APPEND(state->space, &state->visible, variable);
    return parser_close(state, variable);
}

node *statement_parse_declaration(parser *state)
{
    node *declaration = parser_open(state, NODE_DECLARATION, NULL);
    type_facts type = type_parse_specifiers(state);
    do
        parser_add_part(state, declaration, parse_variable(state, type, SCOPE_LOCAL));
    while (parser_accept(state, ","));
    parser_expect(state, ";");
    return parser_close(state, declaration);
}

static node *parse_simple_statement(parser *state)
{
    if (type_starts_at(state, state->cursor))
        return statement_parse_declaration(state);
    node *statement = parser_open(state, NODE_EXPRESSION, NULL);
    if (parser_accept(state, "static_assert"))
        parser_skip_group(state);
    else if (!lexeme_is(state->cursor, ";"))
        parser_add_part(state, statement, expression_parse(state));
    parser_expect(state, ";");
    return parser_close(state, statement);
}

static node *parse_statement(parser *state);

static node *parse_condition(parser *state)
{
    parser_expect(state, "(");
    node *condition = expression_parse(state);
    parser_expect(state, ")");
    return condition;
}

static void parse_loop(parser *state, node *loop)
{
    node *parts[LOOP_BODY + 1] = {0};
    if (lexeme_is(loop->mark, "for")) {
        parser_expect(state, "(");
        parts[LOOP_START] = parse_simple_statement(state);
        parts[LOOP_CONDITION] = lexeme_is(state->cursor, ";") ? NULL : expression_parse(state);
        parser_expect(state, ";");
        parts[LOOP_STEP] = lexeme_is(state->cursor, ")") ? NULL : expression_parse(state);
        parser_expect(state, ")");
    } else if (lexeme_is(loop->mark, "while")) {
        parts[LOOP_CONDITION] = parse_condition(state);
    }
    parts[LOOP_BODY] = parse_statement(state);
    if (lexeme_is(loop->mark, "do")) {
        parser_expect(state, "while");
        parts[LOOP_CONDITION] = parse_condition(state);
        parser_expect(state, ";");
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parser_add_part(state, loop, parts[i]);
}

static void parse_branches(parser *state, node *statement)
{
    parser_accept(state, "constexpr");
    parser_add_part(state, statement, parse_condition(state));
    parser_add_part(state, statement, parse_statement(state));
    if (statement->kind == NODE_IF && parser_accept(state, "else"))
        parser_add_part(state, statement, parse_statement(state));
}

/* NULL if no keyword or brace starts it. */
static node *parse_compound_statement(parser *state)
{
    node *statement = parser_open(state, NODE_EXPRESSION, NULL);
    if (parser_accept(state, "{")) {
        statement->kind = NODE_BLOCK;
        while (!parser_accept(state, "}"))
            parser_add_part(state, statement, parse_statement(state));
    } else if (parser_accept(state, "if switch")) {
        statement->kind = lexeme_is(statement->mark, "if") ? NODE_IF : NODE_SWITCH;
        parse_branches(state, statement);
    } else if (parser_accept(state, "for while do")) {
        statement->kind = NODE_LOOP;
        parse_loop(state, statement);
    } else if (parser_accept(state, "return break continue")) {
        statement->kind = NODE_JUMP;
        if (!lexeme_is(state->cursor, ";"))
            parser_add_part(state, statement, expression_parse(state));
        parser_expect(state, ";");
    } else if (parser_accept(state, "case default")) {
        if (lexeme_is(statement->mark, "case"))
            expression_parse(state);
        parser_expect(state, ":");
    } else {
        return NULL;
    }
    return parser_close(state, statement);
}

/* A statement starts with its pragmas, so that nothing comes between them. */
static node *parse_statement(parser *state)
{
    const lexeme *first = state->cursor;
    while (state->cursor->word.kind == TOKEN_DIRECTIVE || lexeme_is(state->cursor, "_Pragma")) {
        if (parser_accept(state, "_Pragma"))
            parser_skip_group(state);
        else
            state->cursor++;
    }
    if (lexeme_is(state->cursor, "typedef using goto asm __asm* try else"))
        parser_refuse(state);
    parser_descend(state);
    size_t visible_count = state->visible.count;
    node *statement = parse_compound_statement(state);
    state->visible.count = visible_count;
    if (!statement)
        statement = parse_simple_statement(state);
    state->depth--;
    statement->first = first;
    return statement;
}

node *statement_parse_function(parser *state)
{
    node *function = parser_open(state, NODE_FUNCTION, NULL);
    if (parser_accept(state, "template")) {
        state->template_opening = state->cursor;
        parser_skip_group(state);
    }
    if (lexeme_is(state->cursor, "extern") && state->cursor[1].word.kind == TOKEN_STRING)
        state->cursor += 2;
    function->type = type_parse_specifiers(state);
    type_parse_pointers(state, &function->type);
    do {
        if (state->cursor->word.kind != TOKEN_WORD)
            parser_refuse(state);
        function->mark = state->cursor++;
    } while (parser_accept(state, "::"));
    parser_expect(state, "(");
    if (lexeme_is(state->cursor, "void") && lexeme_is(state->cursor + 1, ")"))
        state->cursor++;
    while (!parser_accept(state, ")")) {
        type_facts type = type_parse_specifiers(state);
        parser_add_part(state, function, parse_variable(state, type, SCOPE_PARAMETER));
        if (!lexeme_is(state->cursor, ")"))
            parser_expect(state, ",");
    }
    if (!lexeme_is(state->cursor, "{"))
        parser_refuse(state);
    parser_add_part(state, function, parse_statement(state));
    return parser_close(state, function);
}
