/* Marking a kernel's shifts with the macros of gpu_operators.cuh. Tokens cannot show them all. One
 * that is missed is still caught by undefined.cuh, and a wrong mark does not compile. */
#include "backend/cpu/function.h"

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
        word = cpu_skip_assertion(word);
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

ww_status cpu_mark_shifts(source_slice *slice, string_list *kept)
{
    token_places shifts = {0};
    ww_status status = find_shifts(slice, &shifts);
    bool may_rotate = false;
    for (size_t i = 1; i < shifts.count; i++)
        may_rotate |= *shifts.items[i]->start != *shifts.items[0]->start;
    for (size_t i = 0; i < shifts.count; i++) {
        token *first = shifts.items[i];
        token *last = operator_end(first);
        string_list_add(kept, " %s(%.*s) ", may_rotate ? "WW_ROTATING_SHIFT" : "WW_SHIFT",
                        (int)(last - first + 1), first->start);
        if (!kept->failed && !last->after && !last->replacement)
            last->after = kept->items[kept->count - 1];
    }
    free(shifts.items);
    return status == WW_OK ? string_list_status(kept) : status;
}
