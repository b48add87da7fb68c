/* Marking a kernel's shifts, and its conversions to integers, with the macros of gpu_operators.cuh.
 * Tokens cannot show them all. One that is missed is still caught by undefined.cuh, and a wrong
 * mark does not compile. */
#include "backend/cpu/compile/operator_marks.h"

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

/* An assertion's message quotes its condition, so that gets no marks. Returns the token after a
 * whole assertion, and any other as it is. */
static token *skip_assertion(token *word)
{
    if (!token_is(word, "assert") || !token_is(word + 1, "("))
        return word;
    token *next = token_after_group(word + 1);
    return next->kind == TOKEN_END ? word : next;
}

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

static bool may_be_integer(const marking *state, const token *word)
{
    return token_is_any(word, INTEGER_WORDS) || names_contain(&state->aliases, word);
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
    place->after =
        string_list_add(state->kept, " WW_CAST(%s)%s", text_string(&spelt), close ? "(" : " ");
    text_free(&spelt);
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

static void mark_any_cast(marking *state, token *word)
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
                      (names_contain(&state->reals, word) && !token_is(word - 1, ".")))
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
    if (!names_contain(&state->integers, name) || token_is_any(name - 1, "* & . -> :: auto") ||
        (token_is(name - 1, "const") && token_is(name - 2, "auto")))
        return;
    text target = {0};
    text_append(&target, name->start, name->length);
    token *sign = name + 1;
    for (; token_is(sign, "["); sign = token_after_group(sign))
        text_add(&target, "[0]");
    if (token_is(sign, "=") && !token_is(sign + 1, "=") && !sign->after && !sign->replacement &&
        !is_parameter(name) && may_be_real(state, sign + 1))
        sign->after = string_list_add(state->kept, " WW_ASSIGN(%s) ", text_string(&target));
    text_free(&target);
}

static ww_status mark_casts(source_slice *slice, string_list *kept)
{
    marking state = {.kept = kept};
    ww_status status = find_aliases(slice, &state.aliases);
    if (status == WW_OK)
        status = find_variables(slice, &state);
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (status != WW_OK || !word->is_kept)
            continue;
        word = skip_assertion(word);
        mark_any_cast(&state, word);
        mark_assignment(&state, word);
    }
    free(state.aliases.items);
    free(state.integers.items);
    free(state.reals.items);
    return status;
}

static bool is_joined_to(const token *first, const char *second)
{
    return token_is(first + 1, second) && first[1].start == first->start + 1;
}

/* The last character of the shift's operator that starts at `first`. */
static token *operator_end(token *first)
{
    return is_joined_to(first + 1, "=") ? first + 2 : first + 1;
}

static bool has_variable_count(token *first)
{
    const token *count = operator_end(first) + 1;
    return count->kind != TOKEN_NUMBER || token_is_any(count + 1, "+ - * / %");
}

typedef LIST(token *) token_places;

/* Lists the first character of each shift by a variable count. `>>` is no shift where two `<` are
 * open within the same brackets. Finds none if the code has shift operators of its own. */
static ww_status find_shifts(const source_slice *slice, token_places *shifts)
{
    int open_angles[DEEPEST_BRACKETS + 1] = {0};
    size_t depth = 0;
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        word = skip_assertion(word);
        if (!word->is_kept || word->kind != TOKEN_MARK)
            continue;
        if (token_is_doubled(word, "< >") && token_is(word - 1, "operator")) {
            shifts->count = 0;
            break;
        }
        if (token_is_doubled(word, "< >") && (token_is(word, "<") || open_angles[depth] < 2)) {
            if (has_variable_count(word))
                WW_TRY(LIST_PUSH(shifts, word));
            word = operator_end(word);
        } else if (token_is_any(word, "( [ {") && depth < DEEPEST_BRACKETS) {
            open_angles[++depth] = 0;
        } else if (token_is_any(word, ") ] }") && depth > 0) {
            depth--;
        } else if (token_is_any(word, "; ?")) {
            open_angles[depth] = 0;
        } else if (token_is(word, "<") && !is_joined_to(word, "=")) {
            open_angles[depth]++;
        } else if (token_is(word, ">") && open_angles[depth] > 0) {
            open_angles[depth]--;
        }
    }
    return WW_OK;
}

ww_status cpu_mark_operators(source_slice *slice, string_list *kept)
{
    WW_TRY(mark_casts(slice, kept));
    token_places shifts = {0};
    ww_status status = find_shifts(slice, &shifts);
    bool may_rotate = false;
    for (size_t i = 1; i < shifts.count; i++)
        may_rotate |= *shifts.items[i]->start != *shifts.items[0]->start;
    for (size_t i = 0; i < shifts.count; i++) {
        token *first = shifts.items[i];
        token *last = operator_end(first);
        if (!last->after && !last->replacement)
            last->after =
                string_list_add(kept, " %s(%.*s) ", may_rotate ? "WW_ROTATING_SHIFT" : "WW_SHIFT",
                                (int)(last - first + 1), first->start);
    }
    free(shifts.items);
    return status == WW_OK ? string_list_status(kept) : status;
}
