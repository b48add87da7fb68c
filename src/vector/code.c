/* What the tokens of a map's or a reduction's code tell. */
#include "vector/programs.h"

#include "source/floor_division.h"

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
    for (size_t i = 0; i < call->operand_count; i++)
        has_output |= traits->is_written[i];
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

static ww_status refuse_floor_division(const vector_call *call)
{
    text names = {0};
    text_add(&names, call->options.preamble ? call->options.preamble : "");
    for (size_t i = 0; i < call->operand_count; i++)
        text_printf(&names, " %s", call->operands[i].name);
    ww_status status = floor_division_refuse(call->code, text_string(&names));
    text_add(&names, " left right");
    if (status == WW_OK && call->reduction == WW_REDUCE_CUSTOM)
        status = floor_division_refuse(call->options.combine, text_string(&names));
    if (status == WW_OK && call->reduction == WW_REDUCE_CUSTOM)
        status = floor_division_refuse(call->options.identity, text_string(&names));
    text_free(&names);
    return status;
}

ww_status code_read(const vector_call *call, code_traits *traits)
{
    for (size_t i = 0; i < call->operand_count; i++)
        WW_TRY(check_name(call, i));
    WW_TRY(refuse_floor_division(call));
    token_list tokens = {0};
    ww_status status = tokens_read(string_span(call->code), "the code", &tokens);
    if (status == WW_OK)
        status = uses_read(call, tokens.code.items + 1, traits);
    if (status == WW_OK)
        status = read_tokens(call, tokens.code.items + 1, traits);
    if (status == WW_OK)
        status = uses_refuse_ignored(call, &tokens);
    if (tokens.code.count > BRIEF_TOKENS || tokens.directives.count > 0 ||
        span_has_word(string_span(call->code), "_Pragma"))
        traits->lone_loop = NULL;
    tokens_free(&tokens);
    const char *preamble = call->options.preamble;
    traits->has_loop |= preamble && (span_has_word(string_span(preamble), "for") ||
                                     span_has_word(string_span(preamble), "while"));
    return status;
}
