/* What the tokens of a map's or a reduction's code tell. */
#include "vector/vector.h"

#include <ctype.h>
#include <string.h>

enum { BRIEF_TOKENS = 150 };

static ww_status check_name(const vector_call *call, size_t index)
{
    const char *name = call->operands[index].name;
    bool is_identifier = *name && !isdigit((unsigned char)*name);
    for (const char *letter = name; *letter; letter++)
        is_identifier &= isalnum((unsigned char)*letter) || *letter == '_';
    if (!is_identifier)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` cannot name an operand: it is not a name in C", name);
    if (string_equal(name, "i"))
        return FAIL(WW_ERROR_ARGUMENT, "`i` cannot name an operand: it is the element's index");
    for (size_t other = 0; other < index; other++)
        if (string_equal(name, call->operands[other].name))
            return FAIL(WW_ERROR_ARGUMENT, "two operands are called `%s`", name);
    return WW_OK;
}

/* Each mark is a token, so an operator such as `<<=` is sought in the text. */
static bool starts_assignment(const token *mark)
{
    static const char *const operators[] = {
        "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"};
    if (mark->kind != TOKEN_MARK)
        return false;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (string_starts(mark->start, operators[i]))
            return true;
    return mark->start[0] == '=' && mark->start[1] != '=';
}

static bool follows_increment(const token *value)
{
    return token_is_any(value - 1, "+ -") && starts_assignment(value - 2) &&
           token_compare(value - 2, value - 1) == 0;
}

/* Of the value from `first` to `last`, which may stand in brackets. */
static bool is_assigned(const token *first, const token *last)
{
    while (token_is(first - 1, "(") && token_is(last + 1, ")") &&
           !token_is_any(first - 2, "if while")) {
        first--;
        last++;
    }
    return starts_assignment(last + 1) || follows_increment(first);
}

/* A cast drops the `const` by which the compiler refuses a write that was not seen here. */
static bool is_written_through_cast(const token *close, const token *name)
{
    const token *open = close;
    while (open->kind != TOKEN_END && !token_is(open, "("))
        open--;
    if (open->kind == TOKEN_END || tokens_contain(open, close, "const"))
        return false;
    if (token_is(close - 1, "&"))
        return is_assigned(open, name);
    return !token_is(open - 1, "*") || is_assigned(open - 1, name);
}

static bool is_written_at(const token *name)
{
    const token *before = name - 1;
    if (token_is_any(before, ". ->"))
        return false;
    if (is_assigned(name, name))
        return true;
    if (token_is(before, ")") && token_is(before - 1, "&"))
        return is_written_through_cast(before, name);
    if (!token_is(before, "&"))
        return false;
    if (token_is(before - 1, ")") && token_is(before - 2, "*"))
        return is_written_through_cast(before - 1, name);
    return token_is_any(before - 1, "( , =");
}

/* The token after a lambda that starts here, or else `start` itself. */
static const token *after_lambda(const token *start)
{
    bool follows_value = (start[-1].kind == TOKEN_WORD && !token_is(start - 1, "return")) ||
                         token_is_any(start - 1, ") ] &");
    if (!token_is(start, "[") || token_is(start + 1, "[") || follows_value)
        return start;
    const token *cursor = start;
    while (cursor->kind != TOKEN_END && !token_is_any(cursor, "{ ;"))
        cursor = token_is_any(cursor, "( [") ? token_after_group(cursor) : cursor + 1;
    return token_is(cursor, "{") ? token_after_group(cursor) : start;
}

/* Habits from kernels. An atomic operation on a register faults on a GPU. */
static ww_status check_use(const token *use, const char *name)
{
    if (token_is(use + 1, "[") && !token_is_any(use - 1, ". ->"))
        return FAIL(WW_ERROR_ARGUMENT,
                    "`%s` is the current element, so it takes no index\n"
                    "  write `%s` alone; for a neighbour, pass a shifted slice as another operand",
                    name, name);
    if (token_is(use - 1, "&") && token_is(use - 2, "(") && token_is(use - 3, "atomic*"))
        return FAIL(WW_ERROR_ARGUMENT,
                    "`%s` is a copy of the current element, so atomics cannot work on it\n"
                    "  use a reduction, or a kernel",
                    name);
    return WW_OK;
}

static void read_loop_head(const vector_call *call, const token *open, code_traits *traits)
{
    traits->lone_loop = !traits->has_loop && token_is(open - 1, "for") ? open[-1].start : NULL;
    traits->has_loop = true;
    for (size_t i = 0; i < call->operand_count; i++) {
        const operand *named = &call->operands[i];
        traits->is_loop_bound[i] |= !named->is_vector && !element_info(named->type)->is_float &&
                                    tokens_contain(open, token_after_group(open), named->name);
    }
}

static ww_status read_tokens(const vector_call *call, const token *first, code_traits *traits)
{
    bool has_output = false;
    bool has_value = false;
    bool has_statements = false;
    const token *cursor = first;
    const token *lambda_end = first;
    for (; cursor->kind != TOKEN_END; cursor++) {
        if (token_is_any(cursor, "for while") && token_is(cursor + 1, "("))
            read_loop_head(call, cursor + 1, traits);
        if (cursor >= lambda_end)
            lambda_end = after_lambda(cursor);
        if (cursor >= lambda_end) {
            has_value |= token_is(cursor, "return") && !token_is(cursor + 1, ";");
            has_statements |= token_is(cursor, ";") && cursor[1].kind != TOKEN_END;
        }
        for (size_t i = 0; i < call->operand_count; i++) {
            const operand *named = &call->operands[i];
            if (!named->is_vector || !token_is(cursor, named->name))
                continue;
            WW_TRY(check_use(cursor, named->name));
            if (is_written_at(cursor))
                has_output = traits->is_written[i] = true;
        }
    }
    if (cursor == first)
        return FAIL(WW_ERROR_ARGUMENT, "the code is empty");
    if (has_value && !always_returns(first))
        return FAIL(WW_ERROR_ARGUMENT,
                    "code that returns a value must end with a `return` on every path\n"
                    "  add one as the last statement, outside any `if`, loop or `switch`");
    traits->is_expression =
        !has_output && !has_value && !has_statements && !token_is_any(first, "if for while do {");
    if (call->is_reduction && !has_value && !traits->is_expression)
        return FAIL(WW_ERROR_ARGUMENT, "the code has no value to reduce: give an expression, or "
                                       "statements that end with a `return`");
    if (!has_output && !has_value && !traits->is_expression)
        return FAIL(WW_ERROR_ARGUMENT,
                    "the code has no effect: it neither assigns to a vector nor returns a value");
    return WW_OK;
}

ww_status code_read(const vector_call *call, code_traits *traits)
{
    for (size_t i = 0; i < call->operand_count; i++)
        WW_TRY(check_name(call, i));
    token_list tokens = {0};
    ww_status status = tokens_read(string_span(call->code), "the code", &tokens);
    if (status == WW_OK)
        status = read_tokens(call, tokens.code.items + 1, traits);
    if (tokens.code.count > BRIEF_TOKENS || tokens.directives.count > 0 ||
        span_has_word(string_span(call->code), "_Pragma"))
        traits->lone_loop = NULL;
    tokens_free(&tokens);
    const char *preamble = call->options.preamble;
    traits->has_loop |= preamble && (span_has_word(string_span(preamble), "for") ||
                                     span_has_word(string_span(preamble), "while"));
    return status;
}
