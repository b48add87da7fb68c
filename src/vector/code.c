/* What the tokens of a map's or a reduction's code tell: which operands it writes, reads first or
 * ignores, and whether it has a loop or a value. */
#include "vector/code.h"

#include "source/comments.h"
#include "vector/algorithm.h"

#include <ctype.h>
#include <string.h>

enum { BRIEF_TOKENS = 150 };

static const char *preamble_of(const vector_call *call)
{
    return call->options.preamble ? call->options.preamble : "";
}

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

static bool follows_increment(const token *value)
{
    return token_is_any(value - 1, "+ -") && token_is_doubled(value - 2, "+ -");
}

/* The operator that assigns to the value from `first` to `last`, which may stand in brackets; or
 * NULL. */
static const token *assignment_to(const token *first, const token *last)
{
    while (token_is(first - 1, "(") && token_is(last + 1, ")") &&
           !token_is_any(first - 2, "if while")) {
        first--;
        last++;
    }
    if (token_starts_assignment(last + 1))
        return last + 1;
    return follows_increment(first) ? first - 2 : NULL;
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
        return assignment_to(open, name);
    return !token_is(open - 1, "*") || assignment_to(open - 1, name);
}

static bool is_written_at(const token *name)
{
    const token *before = name - 1;
    if (token_is_any(before, ". ->"))
        return false;
    if (assignment_to(name, name))
        return true;
    if (token_is(before, ")") && token_is(before - 1, "&"))
        return is_written_through_cast(before, name);
    if (!token_is(before, "&"))
        return false;
    if (token_is(before - 1, ")") && token_is(before - 2, "*"))
        return is_written_through_cast(before - 1, name);
    return token_is_any(before - 1, "( , =");
}

static bool is_mention(const token *use, const char *name)
{
    return token_is(use, name) && !token_is_any(use - 1, ". ->");
}

/* The token before the bracket that holds an argument. */
static const token *callee_of(const token *argument)
{
    const token *open = argument - 1;
    for (int depth = 0; open->kind != TOKEN_END && !(depth == 0 && token_is(open, "(")); open--)
        depth += token_is(open, ")") - token_is(open, "(");
    return open->kind == TOKEN_END ? open : open - 1;
}

/* CUDA's own functions take values. The user's lambdas, macros and functions may not. */
static bool takes_values(const vector_call *call, const token *callee)
{
    if (callee->kind != TOKEN_WORD || token_is_any(callee, "sizeof decltype") ||
        strpbrk(call->code, "[#"))
        return false;
    byte_span preamble = string_span(preamble_of(call));
    return !span_has_word(preamble, "include") &&
           !memmem(preamble.data, preamble.size, callee->start, callee->length);
}

/* Not where only its type counts, nor where a pointer or a reference to it may be made. */
static bool is_surely_read(const vector_call *call, const token *use)
{
    if (token_is_any(use - 1, "& sizeof") || (token_is(use - 1, ")") && token_is(use - 2, "&")))
        return false;
    if (token_is(use - 1, "="))
        return use[-2].kind != TOKEN_WORD || !token_is(use - 3, "&");
    return !token_is_any(use - 1, "( ,") || !token_is_any(use + 1, ") ,") ||
           token_is_any(use - 2, "if while") || takes_values(call, callee_of(use));
}

/* Whether the first mention of a vector needs its old value, as in `c += 1` or `c = max(c, a)`. */
static bool starts_by_reading(const vector_call *call, const token *first, const char *name)
{
    const token *use = first;
    while (use->kind != TOKEN_END && !is_mention(use, name))
        use++;
    if (use->kind == TOKEN_END)
        return false;
    const token *assignment = assignment_to(use, use);
    if (!assignment)
        return is_surely_read(call, use);
    if (!token_is(assignment, "="))
        return true;
    int depth = 0;
    for (use = assignment + 1; use->kind != TOKEN_END && depth >= 0; use++) {
        if (depth == 0 && token_is_any(use, "; , :"))
            break;
        depth += token_is_any(use, "( [ { ?") - token_is_any(use, ") ] } :");
        if (is_mention(use, name) && !token_is(use - 1, "sizeof") &&
            !token_is_any(use - 2, "sizeof decltype"))
            return true;
    }
    return false;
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

static ww_status uses_read(const vector_call *call, const token *first, code_traits *traits)
{
    for (size_t i = 0; i < call->operand_count; i++) {
        const operand *named = &call->operands[i];
        for (const token *use = first; named->is_vector && use->kind != TOKEN_END; use++) {
            if (!token_is(use, named->name))
                continue;
            WW_TRY(check_use(use, named->name));
            traits->is_written[i] |= is_written_at(use);
        }
        traits->is_updated[i] =
            traits->is_written[i] && starts_by_reading(call, first, named->name);
    }
    return WW_OK;
}

/* A pasted name, or one in the user's header, cannot be seen from here. */
static bool macros_may_name(const token_list *tokens, const char *name)
{
    for (size_t i = 0; i < tokens->directives.count; i++) {
        byte_span line = {tokens->directives.items[i].start, tokens->directives.items[i].length};
        if (span_has_word(line, name) || memmem(line.data, line.size, "##", 2) ||
            (span_has_word(line, "include") && memchr(line.data, '"', line.size)))
            return true;
    }
    return false;
}

static bool is_named(const token_list *code, const token_list *preamble, const char *name)
{
    for (const token *use = code->code.items + 1; use->kind != TOKEN_END; use++)
        if (is_mention(use, name))
            return true;
    return macros_may_name(code, name) || macros_may_name(preamble, name);
}

/* NULL for a vector that may be there to give the length. */
static const char *advice_if_ignored(const vector_call *call, const operand *ignored)
{
    /* NumPy's options. */
    static const struct {
        const char *name;
        bool may_be_vector;
        const char *for_map;
        const char *for_reduction;
        const char *for_scan;
    } habits[] = {
        {"out", true, "assign to it, as in \"out = a * 2\"",
         "a reduction gives its result back: store that", "the result is a new array: copy that"},
        {"where", true, "test it, as in \"if (where) out = a * 2;\"",
         "test it, as in \"where ? a : 0\" for a sum", "test it in the code"},
        {"axis", false, NULL,
         "a reduction covers all elements: reduce each row's slice, or write a kernel",
         "all elements are taken in order: for rows of n, use the key \"i / n\""},
        {"initial", false, NULL, "combine it with the result afterwards",
         "combine it with the result afterwards"},
    };
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        const char *advice = call->algorithm->only_reads    ? habits[i].for_scan
                             : call->algorithm->needs_value ? habits[i].for_reduction
                                                            : habits[i].for_map;
        if (advice && string_equal(ignored->name, habits[i].name) &&
            (habits[i].may_be_vector || !ignored->is_vector))
            return advice;
    }
    return ignored->is_vector ? NULL : "use it in the code, or leave it out";
}

static ww_status uses_refuse_ignored(const vector_call *call, const token_list *preamble,
                                     const token_list *code, const token_list *selector)
{
    for (size_t i = 0; i < call->operand_count; i++) {
        const char *name = call->operands[i].name;
        const char *advice = advice_if_ignored(call, &call->operands[i]);
        if (advice && !is_named(code, preamble, name) && !is_named(selector, preamble, name))
            return FAIL(WW_ERROR_ARGUMENT,
                        "`%s` is an operand, not an option, and the code never uses it\n  %s", name,
                        advice);
    }
    return WW_OK;
}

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

/* Each reader moves the cursor past what it reads, and tells whether that always returns. Falling
 * off the end of a function that has a value is undefined, and compilers only warn. */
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

/* The token after a lambda that starts here, or else `start` itself. */
static const token *after_lambda(const token *start)
{
    bool follows_value = (start[-1].kind == TOKEN_WORD && !token_is(start - 1, "return")) ||
                         token_is_any(start - 1, ") ] &");
    if (!token_is(start, "[") || token_is(start + 1, "[") || follows_value)
        return start;
    const token *cursor = token_seek(start, "{ ;", "( [");
    return token_is(cursor, "{") ? token_after_group(cursor) : start;
}

static void read_loop_head(const vector_call *call, const token *open, code_traits *traits)
{
    traits->lone_loop = !traits->has_loop && token_is(open - 1, "for") ? open[-1].start : NULL;
    traits->has_loop = true;
    for (size_t i = 0; i < call->operand_count; i++) {
        const operand *named = &call->operands[i];
        traits->is_loop_bound[i] |= !named->is_vector && !named->is_table &&
                                    !element_info(named->type)->is_float &&
                                    tokens_contain(open, token_after_group(open), named->name);
    }
}

static ww_status read_tokens(const vector_call *call, const token *first, code_traits *traits)
{
    bool has_output = false;
    for (size_t i = 0; i < call->operand_count; i++)
        has_output |= traits->is_written[i] || call->operands[i].is_output_table;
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
    if (has_value && !read_block(&(const token *){first}))
        return FAIL(WW_ERROR_ARGUMENT,
                    "code that returns a value must end with a `return` on every path\n"
                    "  add one as the last statement, outside any `if`, loop or `switch`");
    traits->is_expression =
        !has_output && !has_value && !has_statements && !token_is_any(first, "if for while do {");
    if (call->algorithm->needs_value && !has_value && !traits->is_expression)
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
    text_add(&names, preamble_of(call));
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

static ww_status refuse_outputs(const vector_call *call, const code_traits *traits)
{
    for (size_t i = 0; i < call->operand_count; i++)
        if (traits->is_written[i] || call->operands[i].is_output_table)
            return FAIL(WW_ERROR_ARGUMENT,
                        "`%s` is an output, but a scan or a selection only reads its operands\n"
                        "  write to it in a map",
                        call->operands[i].name);
    return WW_OK;
}

/* The caller frees the tokens, also on failure. */
static ww_status read_piece(const vector_call *call, token_list *tokens, code_traits *traits)
{
    WW_TRY(refuse_floor_division(call));
    WW_TRY(tokens_read(string_span(call->code), "the code", tokens));
    WW_TRY(uses_read(call, tokens->code.items + 1, traits));
    if (call->algorithm->only_reads)
        WW_TRY(refuse_outputs(call, traits));
    return read_tokens(call, tokens->code.items + 1, traits);
}

static ww_status read_selector(const vector_call *call, token_list *tokens, code_traits *traits)
{
    vector_call alone = *call;
    alone.code = call->selector;
    code_traits own = {0};
    ww_status status = read_piece(&alone, tokens, &own);
    if (status != WW_OK) {
        text reason = {0};
        text_add(&reason, ww_last_error());
        set_error("in the %s: %s", call->selector_name, text_string(&reason));
        text_free(&reason);
    }
    traits->selector_is_expression = own.is_expression;
    traits->has_loop |= own.has_loop;
    return status;
}

static bool has_loop_word(const token_array *tokens)
{
    for (size_t i = 0; i < tokens->count; i++) {
        byte_span words = {tokens->items[i].start, tokens->items[i].length};
        if (span_has_word(words, "for") || span_has_word(words, "while"))
            return true;
    }
    return false;
}

ww_status code_read(const vector_call *call, code_traits *traits)
{
    for (size_t i = 0; i < call->operand_count; i++)
        WW_TRY(check_name(call, i));
    token_list tokens = {0};
    token_list selector = {0};
    token_list preamble = {0};
    ww_status status = read_piece(call, &tokens, traits);
    if (status == WW_OK && call->selector)
        status = read_selector(call, &selector, traits);
    if (status == WW_OK)
        status = tokens_read(string_span(preamble_of(call)), "the preamble", &preamble);
    if (status == WW_OK)
        status =
            uses_refuse_ignored(call, &preamble, &tokens, call->selector ? &selector : &tokens);
    if (tokens.code.count > BRIEF_TOKENS || tokens.directives.count > 0 ||
        span_has_word(string_span(call->code), "_Pragma"))
        traits->lone_loop = NULL;
    traits->has_loop |= has_loop_word(&preamble.code) || has_loop_word(&preamble.directives);
    tokens_free(&tokens);
    tokens_free(&selector);
    tokens_free(&preamble);
    return status;
}
