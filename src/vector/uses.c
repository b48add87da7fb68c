/* How code uses its operands: which it writes, reads first or ignores. */
#include "vector/programs.h"

#include <string.h>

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

/* The operator that assigns to the value from `first` to `last`, which may stand in brackets; or
 * NULL. */
static const token *assignment_to(const token *first, const token *last)
{
    while (token_is(first - 1, "(") && token_is(last + 1, ")") &&
           !token_is_any(first - 2, "if while")) {
        first--;
        last++;
    }
    if (starts_assignment(last + 1))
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
    byte_span preamble = string_span(call->options.preamble ? call->options.preamble : "");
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

ww_status uses_read(const vector_call *call, const token *first, code_traits *traits)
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
    } habits[] = {
        {"out", true, "assign to it, as in \"out = a * 2\"",
         "a reduction gives its result back: store that"},
        {"where", true, "test it, as in \"if (where) out = a * 2;\"",
         "test it, as in \"where ? a : 0\" for a sum"},
        {"axis", false, NULL,
         "a reduction covers all elements: reduce each row's slice, or write a kernel"},
        {"initial", false, NULL, "combine it with the result afterwards"},
    };
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        const char *advice = call->is_reduction ? habits[i].for_reduction : habits[i].for_map;
        if (advice && string_equal(ignored->name, habits[i].name) &&
            (habits[i].may_be_vector || !ignored->is_vector))
            return advice;
    }
    return ignored->is_vector ? NULL : "use it in the code, or leave it out";
}

ww_status uses_refuse_ignored(const vector_call *call, const token_list *code)
{
    const char *source = call->options.preamble ? call->options.preamble : "";
    token_list preamble = {0};
    ww_status status = tokens_read(string_span(source), "the preamble", &preamble);
    for (size_t i = 0; status == WW_OK && i < call->operand_count; i++) {
        const char *name = call->operands[i].name;
        const char *advice = advice_if_ignored(call, &call->operands[i]);
        if (advice && !is_named(code, &preamble, name))
            status = FAIL(WW_ERROR_ARGUMENT,
                          "`%s` is an operand, not an option, and the code never uses it\n  %s",
                          name, advice);
    }
    tokens_free(&preamble);
    return status;
}
