/* Removing the variables of an old launch. */
#include "rewrite/launch_leftovers.h"

#include <string.h>

#define SIZE_TYPE_WORDS                                                                            \
    "const constexpr dim3 auto int unsigned long uint size_t int32_t uint32_t int64_t"

/* What a grid is worked out with. Any other function may have effects. */
#define ROUNDING_FUNCTIONS                                                                         \
    SIZE_TYPE_WORDS " float double sizeof ceil* CEIL* min max div* DIV* cdiv iDivUp"

static bool is_removed(const token_range_list *removed, const token *word)
{
    FOR_EACH (const token_range, each, *removed)
        if (word >= each->first && word < each->end)
            return true;
    return false;
}

static bool is_only_in_removed_code(const source_slice *slice, const item *function,
                                    const token *name, const token_range_list *removed)
{
    char spelt[NAME_BYTES];
    FORMAT(spelt, "%.*s", (int)name->length, name->start);
    FOR_EACH (const token, directive, slice->tokens.directives)
        if (span_has_word((byte_span){directive->start, directive->length}, spelt))
            return false;
    bool is_used = false;
    const token *end = token_seek(name, ";", "( [ {");
    for (const token *word = end; word < function->end; word++) {
        if (token_compare(word, name) != 0)
            continue;
        if (!is_removed(removed, word))
            return false;
        is_used = true;
    }
    return is_used;
}

static bool has_effects(const token *first, const token *end)
{
    for (const token *word = first; word < end; word++)
        if (token_starts_assignment(word) ||
            (word->kind == TOKEN_WORD && token_is_any(word + 1, "( <") &&
             !token_is_any(word, ROUNDING_FUNCTIONS)))
            return true;
    return false;
}

/* The `;` of the declaration that starts there, if all its variables are left over; else NULL. */
static const token *end_of_leftover(const source_slice *slice, const item *function,
                                    const token *first, const token_range_list *removed)
{
    const token *name = first;
    while (token_is_any(name, SIZE_TYPE_WORDS))
        name++;

    if (name == first || !token_is_any(first - 1, "; { }") || is_removed(removed, first))
        return NULL;
    for (;;) {
        const token *end = token_seek(name, ", ; )", "( [ {");
        if (name->kind != TOKEN_WORD || !token_is_any(name + 1, "= ( {") ||
            !token_is_any(end, ", ;") || has_effects(name + 2, end) ||
            !is_only_in_removed_code(slice, function, name, removed))
            return NULL;
        if (token_is(end, ";"))
            return end;
        name = end + 1;
    }
}

/* With its line, if it has that to itself. */
static void remove_statement(const token *first, const token *last, edit_list *edits)
{
    const char *start = first->start;
    const char *end = last->start + last->length;
    end += strspn(end, " \t");
    if (first[-1].line < first->line && last[1].line > last->line && *end != '/') {
        while (start[-1] == ' ' || start[-1] == '\t')
            start--;
        end += *end == '\r';
        end += *end == '\n';
    }
    edits_add(edits, start, (size_t)(end - start), "%s", "");
}

static bool holds_removed_code(const item *function, const token_range_list *removed)
{
    FOR_EACH (const token_range, each, *removed)
        if (each->first >= function->first && each->first < function->end)
            return true;
    return false;
}

ww_status launch_leftovers_remove(const source_slice *slice, token_range_list *removed,
                                  edit_list *edits)
{
    FOR_EACH (const item, function, slice->items.items) {
        if (function->kind != ITEM_FUNCTION || !function->body ||
            !holds_removed_code(function, removed))
            continue;
        /* Later ones first, since they may be all that uses the earlier. */
        for (const token *first = function->end - 1; first > function->body; first--) {
            const token *last = end_of_leftover(slice, function, first, removed);
            if (!last)
                continue;
            remove_statement(first, last, edits);
            WW_TRY(LIST_PUSH(removed, ((token_range){first, last})));
        }
    }
    return WW_OK;
}
