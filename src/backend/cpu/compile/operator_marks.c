/* Marking a kernel's conversions to integers with the macros of gpu_operators.cuh. Tokens cannot
 * show them all. One that is missed is still caught by undefined.cuh, and a wrong mark does not
 * compile. */
#include "backend/cpu/function.h"

#include <string.h>

#define INTEGER_WORDS                                                                              \
    "char short int long signed unsigned uint ushort ulong size_t ssize_t ptrdiff_t int8_t "       \
    "int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t"

#define REAL_WORDS "float float2 float3 float4 double double2 double3 double4"

typedef struct marking {
    name_index aliases; /* of typedefs and template parameters, any of which may be an integer */
    name_index integers;
    name_index reals;
    string_list *kept;
} marking;

static ww_status find_aliases(const source_slice *slice, name_index *aliases)
{
    bool is_in_typedef = false;
    for (const token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        is_in_typedef = token_is(word, "typedef") || (is_in_typedef && !token_is_any(word, "; {"));
        if (!word->is_kept || word->kind != TOKEN_WORD)
            continue;
        if ((is_in_typedef && token_is(word + 1, ";")) ||
            (token_is_any(word - 1, "using typename class") && token_is_any(word + 1, "= , >")))
            WW_TRY(LIST_PUSH(aliases, ((declared_name){.name = word})));
    }
    names_sort(aliases);
    return WW_OK;
}

static bool is_among(const name_index *names, const token *word)
{
    return word->kind == TOKEN_WORD && names_match(names, names_find(names, word), word);
}

static bool may_be_integer(const marking *state, const token *word)
{
    return token_is_any(word, INTEGER_WORDS) || is_among(&state->aliases, word);
}

static bool is_qualified_name(token_range name)
{
    for (const token *word = name.first; word < name.end; word++)
        if (word->kind != TOKEN_WORD && !token_is(word, "::"))
            return false;
    return true;
}

/* Puts the macro after `place`. With `close`, the operand that follows ends there, and is put in
 * parentheses. */
static void mark_cast(marking *state, token_range type, token *place, token *close)
{
    if (place->after || place->replacement || (close && close->before))
        return;
    text spelt = {0};
    tokens_spell(type, &spelt);
    string_list_add(state->kept, " WW_CAST(%s)%s", text_string(&spelt), close ? "(" : " ");
    text_free(&spelt);
    if (state->kept->failed)
        return;
    place->after = state->kept->items[state->kept->count - 1];
    if (close)
        close->before = ")";
}

/* As in `(unsigned char)x`. */
static bool opens_c_cast(const marking *state, const token *open, const token *close)
{
    const token *operand = close + 1;
    if (open[-1].kind == TOKEN_WORD && !token_is_any(open - 1, "return case else"))
        return false;
    /* This one makes an address, which the optimiser follows better unmarked. */
    if (token_is(open - 1, ")") && token_is(open - 2, "*"))
        return false;
    if (operand->kind == TOKEN_MARK
            ? !token_is_any(operand, "( - + * ::")
            : token_is_any(operand, "const volatile noexcept override final mutable __attribute__"))
        return false;
    return (token_is_any(open + 1, "typename decltype") && !token_is_any(close - 1, "* &")) ||
           (may_be_integer(state, close - 1) && is_qualified_name((token_range){open + 1, close}));
}

/* Where the type starts in `int(x)`; NULL for anything else, such as `int (*rows)[4]`. */
static const token *functional_cast_type(const marking *state, const token *open,
                                         const token *close)
{
    const token *type = open - 1;
    if (!may_be_integer(state, type) || close == open + 1 || token_is_any(close + 1, "[ (") ||
        token_is(open + 1, "{") || may_be_integer(state, close - 1))
        return NULL;
    token_range operand = {0};
    token_next_element(open, &operand);
    while (token_is(type - 1, "::") && type[-2].kind == TOKEN_WORD && !token_is(type - 2, "return"))
        type -= 2;
    bool is_in_expression =
        token_is_any(type - 1, "return = + - * / % ( [ { , ? : < > & | ^ ! ~ )");
    return is_in_expression && operand.end == close ? type : NULL;
}

static void mark_casts(marking *state, token *word)
{
    if (token_is(word, "static_cast") && token_is(word + 1, "<")) {
        token *open = token_after_group(word + 1);
        if (token_is(open, "(") && !token_is_any(open - 2, "* & float double"))
            mark_cast(state, (token_range){word + 2, open - 1}, open, token_after_group(open) - 1);
    } else if (token_is(word, "(")) {
        token *close = token_after_group(word) - 1;
        const token *type = functional_cast_type(state, word, close);
        if (type)
            mark_cast(state, (token_range){type, word}, word, close);
        else if (opens_c_cast(state, word, close))
            mark_cast(state, (token_range){word + 1, close}, close, NULL);
    }
}

/* Lists the names that are declared with a type that may be an integer, or with a floating one. */
static ww_status find_variables(const source_slice *slice, marking *state)
{
    for (const token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (!word->is_kept || word->kind != TOKEN_WORD)
            continue;
        const token *type = word - 1;
        while (token_is_any(type, "* & const volatile __restrict*"))
            type--;
        if (may_be_integer(state, type))
            WW_TRY(LIST_PUSH(&state->integers, ((declared_name){.name = word})));
        else if (token_is_any(type, REAL_WORDS))
            WW_TRY(LIST_PUSH(&state->reals, ((declared_name){.name = word})));
    }
    names_sort(&state->integers);
    names_sort(&state->reals);
    return WW_OK;
}

/* Whether the value that starts at `word` has a float in it. */
static bool may_be_real(const marking *state, const token *word)
{
    for (int depth = 0; word->kind != TOKEN_END && !token_is_any(word, "; {"); word++) {
        depth += token_is_any(word, "( [") - token_is_any(word, ") ]");
        if (depth < 0 || (depth == 0 && token_is(word, ",")))
            break;
        if (word->kind == TOKEN_NUMBER
                ? memchr(word->start, '.', word->length) != NULL
                : token_is_any(word, REAL_WORDS) ||
                      (is_among(&state->reals, word) && !token_is(word - 1, ".")))
            return true;
    }
    return false;
}

/* As in `template <int N = 4>`, where no assignment may stand. */
static bool is_parameter(const token *name)
{
    const token *first = name;
    while (first[-1].kind == TOKEN_WORD)
        first--;
    return first < name && token_is_any(first - 1, "< ,");
}

/* The commonest implicit conversions: `int bin = x * scale` and `y[i] = x[i] * 255`. */
static void mark_assignment(marking *state, token *name)
{
    if (!is_among(&state->integers, name) || token_is_any(name - 1, "* & . -> :: auto") ||
        (token_is(name - 1, "const") && token_is(name - 2, "auto")))
        return;
    text target = {0};
    text_append(&target, name->start, name->length);
    token *sign = name + 1;
    for (; token_is(sign, "["); sign = token_after_group(sign))
        text_add(&target, "[0]");
    if (token_is(sign, "=") && !token_is(sign + 1, "=") && !sign->after && !sign->replacement &&
        !is_parameter(name) && may_be_real(state, sign + 1)) {
        string_list_add(state->kept, " WW_ASSIGN(%s) ", text_string(&target));
        sign->after = state->kept->failed ? NULL : state->kept->items[state->kept->count - 1];
    }
    text_free(&target);
}

ww_status cpu_mark_casts(source_slice *slice, string_list *kept)
{
    marking state = {.kept = kept};
    ww_status status = find_aliases(slice, &state.aliases);
    if (status == WW_OK)
        status = find_variables(slice, &state);
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (status != WW_OK || !word->is_kept)
            continue;
        word = cpu_skip_assertion(word);
        mark_casts(&state, word);
        mark_assignment(&state, word);
    }
    free(state.aliases.items);
    free(state.integers.items);
    free(state.reals.items);
    return status == WW_OK ? string_list_status(kept) : status;
}
