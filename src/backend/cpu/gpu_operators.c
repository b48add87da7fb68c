/* Marking a kernel's casts and shifts with the macros of gpu_operators.cuh. Tokens cannot show them
 * all. One that is missed is still caught by undefined.cuh, and a wrong mark does not compile. */
#include "backend/cpu/cpu_backend.h"

#define INTEGER_WORDS                                                                              \
    "char short int long signed unsigned uint ushort ulong size_t ssize_t ptrdiff_t int8_t "       \
    "int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t"

typedef struct marking {
    name_index aliases; /* of typedefs and template parameters, any of which may be an integer */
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

static bool may_be_integer(const marking *state, const token *word)
{
    return word->kind == TOKEN_WORD &&
           (token_is_any(word, INTEGER_WORDS) ||
            names_match(&state->aliases, names_find(&state->aliases, word), word));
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

static bool is_joined_to(const token *first, const char *second)
{
    return token_is(first + 1, second) && first[1].start == first->start + 1;
}

static bool is_doubled_angle(const token *mark)
{
    return token_is_any(mark, "< >") && is_joined_to(mark, *mark->start == '<' ? "<" : ">");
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
        if (!word->is_kept || word->kind != TOKEN_MARK)
            continue;
        if (is_doubled_angle(word) && token_is(word - 1, "operator")) {
            shifts->count = 0;
            break;
        }
        if (is_doubled_angle(word) && (token_is(word, "<") || open_angles[depth] < 2)) {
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

static void mark_shifts(marking *state, const token_places *shifts)
{
    bool may_rotate = false;
    for (size_t i = 1; i < shifts->count; i++)
        may_rotate |= *shifts->items[i]->start != *shifts->items[0]->start;
    for (size_t i = 0; i < shifts->count; i++) {
        token *first = shifts->items[i];
        token *last = operator_end(first);
        string_list_add(state->kept, " %s(%.*s) ", may_rotate ? "WW_ROTATING_SHIFT" : "WW_SHIFT",
                        (int)(last - first + 1), first->start);
        if (state->kept->failed || last->after || last->replacement)
            continue;
        last->after = state->kept->items[state->kept->count - 1];
    }
}

ww_status cpu_mark_operators(source_slice *slice, string_list *kept)
{
    marking state = {.kept = kept};
    token_places shifts = {0};
    ww_status status = find_aliases(slice, &state.aliases);
    if (status == WW_OK)
        status = find_shifts(slice, &shifts);
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++)
        if (status == WW_OK && word->is_kept)
            mark_casts(&state, word);
    mark_shifts(&state, &shifts);
    free(shifts.items);
    free(state.aliases.items);
    return status == WW_OK ? string_list_status(kept) : status;
}

bool cpu_has_marked_operators(const source_slice *slice)
{
    for (const token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++)
        if (word->is_kept && word->after && token_is_any(word, "( ) < > ="))
            return true;
    return false;
}
