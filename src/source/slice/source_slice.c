/* What can be asked of a slice. */
#include "source/slice/source_slice.h"

#include "source/slice/kernels.h"

void slice_free(source_slice *slice)
{
    items_free(&slice->items);
    tokens_free(&slice->tokens);
    preprocessed_free(&slice->source);
    text_free(&slice->repaired);
}

const token *slice_find(const source_slice *slice, const char *patterns)
{
    FOR_EACH (const token, each, slice->tokens.code)
        if (each->is_kept && token_is_any(each, patterns))
            return each;
    return NULL;
}

bool slice_arguments_contain(const source_slice *slice, const char *patterns)
{
    const char *arguments = slice->name + strcspn(slice->name, "<");
    token whole = {.start = arguments, .length = strlen(arguments)};
    for (token word = {0}; token_next_word(&whole, &word);)
        if (token_is_any(&word, patterns) && !names_contain(&slice->items.names, &word))
            return true;
    return false;
}

/* Another overload, even a mere prototype, would make the entry's address ambiguous. */
bool slice_item_is_entry(const source_slice *slice, const item *declaration)
{
    const item *entry = slice->entry->primary ? slice->entry->primary : slice->entry;
    if (declaration == entry || declaration == slice->entry)
        return true;
    if (!items_share_name(&slice->items, declaration, entry) ||
        item_is_marked(declaration, "__global__") != item_is_marked(entry, "__global__"))
        return false;
    const token *open = item_template_opening(declaration);
    if (token_is(declaration->first, "template") && (!open || token_is(open + 1, ">")))
        return open && declaration->body && item_template_opening(entry) && entry == slice->entry;
    if (declaration->body || !open != !item_template_opening(entry))
        return false;
    int match = item_match_parameters(entry, declaration->parameters);
    return match == 2 || (!slice->is_overloaded && (match == 1 || open));
}
