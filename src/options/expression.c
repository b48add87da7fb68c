/* Numbers and arithmetic in arguments, by recursive descent. */
#include "options/expression.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { LONGEST_BYTES = 512, DEEPEST = 64, MOST_LOOK_UPS = 10000 };

typedef struct parser {
    const char *cursor;
    division mode;
    const name_scope *names;
    int depth;
} parser;

static ww_status read_either(parser *state, number *value);
static ww_status read_signed(parser *state, number *value);

static bool accept(parser *state, const char *mark)
{
    state->cursor += strspn(state->cursor, " \t");
    if (!string_starts(state->cursor, mark))
        return false;
    state->cursor += strlen(mark);
    return true;
}

static ww_status unexpected(const parser *state, const char *wanted)
{
    if (*state->cursor == '\0')
        return FAIL(WW_ERROR_ARGUMENT, "%s is missing at the end", wanted);
    return FAIL(WW_ERROR_ARGUMENT, "expected %s at `%s`", wanted, state->cursor);
}

static bool is_name_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

static ww_status read_number(parser *state, number *value)
{
    static const struct {
        const char *suffix;
        number factor;
    } suffixes[] = {{"Ki", 0x1p10L}, {"ki", 0x1p10L}, {"Mi", 0x1p20L}, {"Gi", 0x1p30L},
                    {"Ti", 0x1p40L}, {"k", 1e3L},     {"K", 1e3L},     {"M", 1e6L},
                    {"G", 1e9L},     {"T", 1e12L},    {"f", 1},        {"", 1}};
    const char *start = state->cursor;
    char *end;
    *value = strtold(start, &end);
    if (end == start)
        return unexpected(state, "a number");
    size_t choice = 0;
    while (!string_starts(end, suffixes[choice].suffix))
        choice++;
    state->cursor = end + strlen(suffixes[choice].suffix);
    if (is_name_byte(*state->cursor))
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is not a suffix: use k, M, G, T, Ki, Mi, Gi or Ti",
                    end);
    *value *= suffixes[choice].factor;
    if (isinf(*value))
        return FAIL(WW_ERROR_ARGUMENT, "the number is too large");
    /* A fraction is the nearest double, as in C and NumPy; this also makes 1.1k whole. */
    if (*value != floorl(*value))
        *value = suffixes[choice].factor == 1 ? strtod(start, NULL) : (double)*value;
    return WW_OK;
}

/* A name may stand for an expression of more names, so a few short definitions can take an
 * exponential time. A scope calls back into this file, so the count is kept for the thread. */
static ww_status look_up(const name_scope *names, const char *name, number *value)
{
    static _Thread_local size_t open_count;
    static _Thread_local size_t total;
    total = open_count == 0 ? 1 : total + 1;
    if (total > MOST_LOOK_UPS)
        return FAIL(WW_ERROR_ARGUMENT, "a name expands to more than %d others", MOST_LOOK_UPS);
    open_count++;
    ww_status status = names->look_up(names->context, name, value);
    open_count--;
    return status;
}

static ww_status read_name(parser *state, number *value)
{
    static const struct {
        const char *name;
        number value;
    } constants[] = {{"true", 1}, {"false", 0}, {"inf", INFINITY}, {"nan", NAN}};
    char name[LONGEST_BYTES];
    size_t length = 0;
    while (is_name_byte(state->cursor[length]) || state->cursor[length] == '.')
        length++;
    FORMAT(name, "%.*s", (int)length, state->cursor);
    state->cursor += length;
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (string_equal(name, constants[i].name)) {
            *value = constants[i].value;
            return WW_OK;
        }
    }
    if (!state->names)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is not a number", name);
    return look_up(state->names, name, value);
}

/* What follows `min(` or `max(`. */
static ww_status read_extreme(parser *state, number (*choose)(number, number), number *value)
{
    WW_TRY(read_either(state, value));
    while (accept(state, ",")) {
        number other = 0;
        WW_TRY(read_either(state, &other));
        *value = choose(*value, other);
    }
    return accept(state, ")") ? WW_OK : unexpected(state, "`)`");
}

static ww_status read_operand(parser *state, number *value)
{
    if (accept(state, "min("))
        return read_extreme(state, fminl, value);
    if (accept(state, "max("))
        return read_extreme(state, fmaxl, value);
    if (accept(state, "(")) {
        WW_TRY(read_either(state, value));
        return accept(state, ")") ? WW_OK : unexpected(state, "`)`");
    }
    if (isdigit((unsigned char)*state->cursor) || *state->cursor == '.')
        return read_number(state, value);
    return is_name_byte(*state->cursor) ? read_name(state, value) : unexpected(state, "a number");
}

static ww_status read_power(parser *state, number *value)
{
    WW_TRY(read_operand(state, value));
    if (!accept(state, "^") && !accept(state, "**"))
        return WW_OK;
    number exponent = 0;
    WW_TRY(read_signed(state, &exponent));
    *value = powl(*value, exponent);
    return isfinite(*value) ? WW_OK : FAIL(WW_ERROR_ARGUMENT, "the power is not a finite number");
}

static ww_status read_signed(parser *state, number *value)
{
    if (state->depth++ > DEEPEST)
        return FAIL(WW_ERROR_ARGUMENT, "the expression is nested more than %d deep", DEEPEST);
    if (accept(state, "-")) {
        WW_TRY(read_signed(state, value));
        *value = -*value;
    } else if (accept(state, "!")) {
        WW_TRY(read_signed(state, value));
        *value = *value == 0;
    } else {
        accept(state, "+");
        WW_TRY(read_power(state, value));
    }
    state->depth--;
    return WW_OK;
}

static bool is_whole(number value)
{
    return isfinite(value) && value == floorl(value);
}

static number divide(number dividend, number divisor, division mode)
{
    if (mode == DIVIDE_EXACTLY || !is_whole(dividend) || !is_whole(divisor))
        return dividend / divisor;
    number remainder = fmodl(dividend, divisor);
    number quotient = (dividend - remainder) / divisor;
    return mode == DIVIDE_UP && remainder / divisor > 0 ? quotient + 1 : quotient;
}

/* Infinity is a value that a user may write, but not one to arrive at unawares. */
static ww_status set_result(number result, number operand, number *value)
{
    if (!isfinite(result) && isfinite(*value) && isfinite(operand))
        return FAIL(WW_ERROR_ARGUMENT, "the result is too large");
    *value = result;
    return WW_OK;
}

static ww_status read_product(parser *state, number *value)
{
    WW_TRY(read_signed(state, value));
    while (accept(state, "*") || accept(state, "/") || accept(state, "%")) {
        char operation = state->cursor[-1];
        if (operation == '/' && *state->cursor == '/')
            return FAIL(
                WW_ERROR_ARGUMENT,
                "`//` is Python's: write `/`, which gives a whole number where one is needed");
        number operand = 0;
        WW_TRY(read_signed(state, &operand));
        if (operation != '*' && operand == 0)
            return FAIL(WW_ERROR_ARGUMENT, "division by zero");
        number result = operation == '*'   ? *value * operand
                        : operation == '/' ? divide(*value, operand, state->mode)
                                           : fmodl(*value, operand);
        WW_TRY(set_result(result, operand, value));
    }
    return WW_OK;
}

static ww_status read_sum(parser *state, number *value)
{
    WW_TRY(read_product(state, value));
    while (accept(state, "+") || accept(state, "-")) {
        bool adds = state->cursor[-1] == '+';
        number operand = 0;
        WW_TRY(read_product(state, &operand));
        WW_TRY(set_result(adds ? *value + operand : *value - operand, operand, value));
    }
    return WW_OK;
}

static ww_status read_comparison(parser *state, number *value)
{
    /* Whether each holds when the left side is less, equal and greater, and when one is NaN. */
    static const struct {
        const char *mark;
        bool holds[4];
    } comparisons[] = {{"<=", {true, true, false, false}},  {">=", {false, true, true, false}},
                       {"==", {false, true, false, false}}, {"!=", {true, false, true, true}},
                       {"<", {true, false, false, false}},  {">", {false, false, true, false}}};
    WW_TRY(read_sum(state, value));
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (!accept(state, comparisons[i].mark))
            continue;
        number other = 0;
        WW_TRY(read_sum(state, &other));
        int order = isunordered(*value, other) ? 3 : 1 + (*value > other) - (*value < other);
        *value = comparisons[i].holds[order];
        break;
    }
    return WW_OK;
}

static ww_status read_both(parser *state, number *value)
{
    WW_TRY(read_comparison(state, value));
    while (accept(state, "&&") || accept(state, "and ")) {
        number other = 0;
        WW_TRY(read_comparison(state, &other));
        *value = *value != 0 && other != 0;
    }
    return WW_OK;
}

static ww_status read_either(parser *state, number *value)
{
    WW_TRY(read_both(state, value));
    while (accept(state, "||") || accept(state, "or ")) {
        number other = 0;
        WW_TRY(read_both(state, &other));
        *value = *value != 0 || other != 0;
    }
    return WW_OK;
}

ww_status expression_evaluate(byte_span expression, division mode, const name_scope *names,
                              number *value)
{
    char copy[LONGEST_BYTES];
    if (!FORMAT(copy, "%.*s", (int)expression.size, (const char *)expression.data))
        return FAIL(WW_ERROR_ARGUMENT, "the expression is longer than %d bytes", LONGEST_BYTES - 1);
    parser state = {copy, mode, names, 0};
    *value = 0;
    WW_TRY(read_either(&state, value));
    return *state.cursor == '\0' ? WW_OK : unexpected(&state, "an operator");
}

bool expression_is_constant(const char *expression)
{
    number value;
    return expression_evaluate(string_span(expression), DIVIDE_DOWN, NULL, &value) == WW_OK;
}

ww_status expression_count(byte_span expression, division mode, const name_scope *names,
                           uint64_t limit, uint64_t *count)
{
    number value;
    WW_TRY(expression_evaluate(expression, mode, names, &value));
    return number_to_count(value, limit, count);
}

ww_status number_to_count(number value, uint64_t limit, uint64_t *count)
{
    if (!element_fits(WW_TYPE_UINT64, value) || value > limit)
        return FAIL(WW_ERROR_ARGUMENT, "%.20Lg is not a whole number from 0 to %llu", value,
                    (unsigned long long)limit);
    *count = (uint64_t)value;
    return WW_OK;
}

ww_status expression_element(byte_span expression, ww_type type, const name_scope *names,
                             number *value)
{
    division mode = element_info(type)->is_float ? DIVIDE_EXACTLY : DIVIDE_DOWN;
    WW_TRY(expression_evaluate(expression, mode, names, value));
    return element_check_fits(type, *value);
}

byte_span span_take(byte_span *rest, char separator)
{
    byte_span piece = *rest;
    const char *found = memchr(piece.data, separator, piece.size);
    if (!found) {
        *rest = (byte_span){0};
        return piece;
    }
    piece.size = (size_t)(found - (const char *)piece.data);
    *rest = (byte_span){found + 1, rest->size - piece.size - 1};
    return piece;
}

byte_span span_take_expression(byte_span *rest)
{
    const char *bytes = rest->data;
    size_t size = 0;
    for (int depth = 0; size < rest->size && (bytes[size] != ',' || depth > 0); size++)
        depth += (bytes[size] == '(') - (bytes[size] == ')');
    *rest =
        size < rest->size ? (byte_span){bytes + size + 1, rest->size - size - 1} : (byte_span){0};
    return (byte_span){bytes, size};
}
