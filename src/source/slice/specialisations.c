/* Explicit specialisations of a function template, and the arguments that each is for. */
#include "source/slice/kernels.h"

#include <string.h>

bool item_is_specialisation(const item *function)
{
    const token *open = item_template_opening(function);
    return function->kind == ITEM_FUNCTION &&
           (token_is(function->parameters - 1, ">") || (open && token_is(open + 1, ">")));
}

static size_t count_parameters(const item *function)
{
    size_t count = 0;
    for (token_range each = {0}; token_next_element(function->parameters, &each);)
        count++;
    return count;
}

static bool is_primary_of(const item_list *list, const item *candidate, const item *special)
{
    return items_share_name(list, candidate, special) && item_template_opening(candidate) &&
           !item_is_specialisation(candidate) &&
           count_parameters(candidate) == count_parameters(special);
}

/* The template's definition, or else its first declaration. */
static item *find_primary(const item_list *list, const item *special)
{
    item *primary = NULL;
    const name_index *names = &list->names;
    for (size_t i = names_find(names, special->name); names_match(names, i, special->name); i++) {
        item *each = &list->items.items[names->items[i].item];
        if (is_primary_of(list, each, special) &&
            (!primary || (!primary->body && (each->body || each < primary))))
            primary = each;
    }
    return primary;
}

void items_link_specialisations(item_list *list)
{
    for (size_t i = 0; i < list->items.count; i++) {
        item *special = &list->items.items[i];
        item *primary =
            special->body && item_is_specialisation(special) ? find_primary(list, special) : NULL;
        special->primary = primary;
        if (primary)
            primary->is_specialised = true;
    }
}

/* What stands in the place of `name`, as `float` does for T in `T *` and `float *`. */
static bool match_pattern(token_range pattern, token_range type, const token *name, text *argument)
{
    while (pattern.first < pattern.end && type.first < type.end &&
           token_compare(pattern.first, name) != 0 &&
           token_compare(pattern.first, type.first) == 0) {
        pattern.first++;
        type.first++;
    }
    if (pattern.first == pattern.end || token_compare(pattern.first, name) != 0 ||
        type.end - type.first < pattern.end - pattern.first)
        return false;
    while (pattern.end > pattern.first + 1)
        if (token_compare(--pattern.end, --type.end) != 0)
            return false;
    tokens_spell(type, argument);
    return true;
}

static bool deduce_from_lists(const token *patterns, const token *types, const token *name,
                              text *argument)
{
    token_range type = {0};
    for (token_range pattern = {0};
         token_next_element(patterns, &pattern) && token_next_element(types, &type);)
        if (match_pattern(pattern, type, name, argument))
            return true;
    return false;
}

static bool deduce(const item *special, const token *name, text *argument)
{
    text spelt[2] = {{0}};
    token_list tokens[2] = {0};
    item_write_parameter_types(special->primary, &spelt[0]);
    item_write_parameter_types(special, &spelt[1]);
    bool is_deduced =
        tokens_read(text_span(&spelt[0]), "", &tokens[0]) == WW_OK &&
        tokens_read(text_span(&spelt[1]), "", &tokens[1]) == WW_OK &&
        deduce_from_lists(tokens[0].code.items + 1, tokens[1].code.items + 1, name, argument);
    for (size_t i = 0; i < COUNT_OF(spelt); i++) {
        tokens_free(&tokens[i]);
        text_free(&spelt[i]);
    }
    return is_deduced;
}

bool specialisation_write_arguments(const item *special, text *arguments)
{
    const token *open = special->name + 1;
    bool is_given = token_is(open, "<");
    token_range given = {0};
    const char *separator = "<";
    const token *parameters = item_template_opening(special->primary);
    for (token_range each = {0}; token_next_element(parameters, &each); separator = ", ") {
        is_given = is_given && token_next_element(open, &given);
        text argument = {0};
        if (is_given)
            tokens_spell(given, &argument);
        bool is_known = is_given || deduce(special, template_parameter_name(each), &argument);
        text_printf(arguments, "%s%s", is_known ? separator : "", text_string(&argument));
        text_free(&argument);
        if (!is_known && !tokens_contain(each.first, each.end, "= ."))
            return false;
        if (!is_known)
            break;
    }
    while (is_given && token_next_element(open, &given)) {
        text_add(arguments, ", ");
        tokens_spell(given, arguments);
    }
    text_add(arguments, *separator == '<' ? "<>" : ">");
    return true;
}

static bool are_same_but_for_spaces(const char *first, const char *second)
{
    for (;; first++, second++) {
        first += strspn(first, " \t");
        second += strspn(second, " \t");
        if (*first != *second || !*first)
            return *first == *second;
    }
}

const item *item_find_specialisation(const item_list *list, const item *primary,
                                     const char *arguments)
{
    const item *found = NULL;
    for (size_t i = 0; primary->is_specialised && !found && i < list->items.count; i++) {
        const item *special = &list->items.items[i];
        text own = {0};
        if (special->primary == primary && specialisation_write_arguments(special, &own) &&
            are_same_but_for_spaces(text_string(&own), arguments))
            found = special;
        text_free(&own);
    }
    return found;
}
