/* Who uses a __device__ or __constant__ variable, as far as its mentions tell. */
#include "source/signature/variable_use.h"

static bool is_mention(const item *user, const token *word, const token *name)
{
    return word != name && token_compare(word, name) == 0 && !token_is_any(word - 1, ". ->") &&
           (token_is(word - 1, "::") || !item_declares_inside(user, word));
}

/* The token before the name and its namespaces. */
static const token *before_name(const item *user, const token *word)
{
    const token *before = word - 1;
    while (before > user->first && token_is(before, "::"))
        before -= before - 1 > user->first && before[-1].kind == TOKEN_WORD ? 2 : 1;
    return before;
}

/* The token after the name, its subscripts and its fields. */
static const token *after_place(const token *word)
{
    const token *after = word + 1;
    while (token_is(after, "[") || (token_is(after, ".") && after[1].kind == TOKEN_WORD))
        after = token_is(after, "[") ? token_after_group(after) : after + 2;
    return after;
}

/* Each mark of an operator is a token of its own. */
static bool is_doubled(const token *mark, const char *patterns)
{
    return token_is_any(mark, patterns) && token_compare(mark, mark + 1) == 0 &&
           mark[1].start == mark->start + 1;
}

static bool starts_assignment(const token *mark)
{
    if (is_doubled(mark, "< >"))
        return token_is(mark + 2, "=");
    if (token_is_any(mark, "+ - * / % | & ^"))
        return token_is(mark + 1, "=") || is_doubled(mark, "+ -");
    return token_is(mark, "=") && !token_is(mark + 1, "=");
}

static bool is_write(const item *user, const token *word)
{
    const token *before = before_name(user, word);
    if (starts_assignment(after_place(word)) ||
        (before > user->first && is_doubled(before - 1, "+ -")))
        return true;
    while (before > user->first && token_is_any(before, "& ("))
        before--;
    return token_is(before, "atomic*");
}

static bool is_given_to_runtime(const item *user, const token *word)
{
    for (const token *call = user->first; call < word; call++)
        if (token_is_any(call, "cudaMemcpyToSymbol* cudaGetSymbolAddress") &&
            token_is(call + 1, "(") && word < token_after_group(call + 1))
            return true;
    return false;
}

variable_use variable_find_use(const source_slice *slice, const token *name)
{
    /* Without the preprocessor, any macro may mention it. */
    variable_use use = {.is_used = slice->is_as_is};
    for (size_t i = 0; i < slice->items.items.count; i++) {
        const item *user = &slice->items.items.items[i];
        for (const token *word = user->first; word < user->end; word++) {
            if (!is_mention(user, word, name))
                continue;
            bool writes = user->kind != ITEM_VARIABLE && is_write(user, word);
            use.is_used |= word->is_kept;
            use.is_written |= word->is_kept && writes;
            use.is_set_elsewhere |= !word->is_kept && (writes || is_given_to_runtime(user, word));
        }
    }
    return use;
}
