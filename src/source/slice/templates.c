/* The instances and explicit specialisations that a file gives its function templates. */
#include "source/slice/templates.h"

#include "source/spaces.h"

static size_t count_elements(const token *open)
{
    size_t count = 0;
    for (token_range each = {0}; token_next_element(open, &each);)
        count++;
    return count;
}

static bool is_primary_of(const item_list *list, const item *candidate, const item *special)
{
    return items_share_name(list, candidate, special) && item_template_opening(candidate) &&
           !item_is_specialisation(candidate) &&
           count_elements(candidate->parameters) == count_elements(special->parameters);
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
    FOR_EACH (item, special, list->items) {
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

enum { DEEPEST_CALLER = 3, MOST_REPLACEMENTS = 64, MOST_USES = 256 };

/* One place where a template is named. A launch names local constants and the parameters of the
 * function around it, so these are replaced until its arguments stand alone. */
typedef struct use {
    const item *caller;
    const token *caller_arguments; /* the `<` of one instance of the caller, or NULL */
    int replacements;
    bool is_unknown;
} use;

typedef struct search {
    const item_list *list;
    int uses_left; /* bounds the work on any input */
} search;

static void find_instances(search *state, const item *function, int depth, string_list *instances);

/* Whether the word is a template parameter of the caller. Its argument may be empty. */
static bool find_argument(const use *place, const token *word, token_range *argument)
{
    const token *open = item_template_opening(place->caller);
    bool has_argument = place->caller_arguments != NULL;
    *argument = (token_range){0};
    for (token_range each = {0}; open && token_next_element(open, &each);) {
        has_argument = has_argument && token_next_element(place->caller_arguments, argument);
        const token *name = template_parameter_name(each);
        if (token_compare(name, word) != 0)
            continue;
        if (!has_argument)
            *argument = (token_range){name + 1 < each.end ? name + 2 : each.end, each.end};
        return true;
    }
    return false;
}

/* The value of the nearest local constant or type of this name before it. */
static bool find_local(const item *caller, const token *word, token_range *value, bool *is_type)
{
    if (!caller->body)
        return false;
    for (const token *name = word - 1; name > caller->body; name--) {
        if (token_compare(name, word) != 0 || !token_is_any(name + 1, "= ;"))
            continue;
        const token *start = name;
        while (start > caller->body && !token_is_any(start - 1, "; { }"))
            start--;
        *is_type = token_is_any(start, "typedef using");
        if (token_is(start, "typedef")) {
            *value = (token_range){start + 1, name};
            return true;
        }
        if (!token_is(name + 1, "=") || token_is(name + 2, "=") ||
            !tokens_contain(start, name, "const constexpr using"))
            continue;
        const token *end = name + 2;
        while (end < word && !token_is_any(end, "; ,"))
            end = token_is_any(end, "( <") ? token_after_group(end) : end + 1;
        *value = (token_range){name + 2, end};
        return end < word;
    }
    return false;
}

static void write_resolved(use *place, token_range range, text *resolved);

static void write_word(use *place, const token *word, text *resolved)
{
    token_range value;
    bool is_type = false;
    if (find_local(place->caller, word, &value, &is_type)) {
        place->is_unknown |= ++place->replacements > MOST_REPLACEMENTS;
        bool needs_brackets = !is_type && value.end > value.first + 1;
        text_add(resolved, needs_brackets ? "(" : "");
        write_resolved(place, value, resolved);
        text_add(resolved, needs_brackets ? ")" : "");
    } else if (find_argument(place, word, &value)) {
        place->is_unknown |= value.first == value.end;
        tokens_spell(value, resolved);
    } else {
        place->is_unknown |= item_declares_inside(place->caller, word);
        text_append(resolved, word->start, word->length);
    }
}

static void write_resolved(use *place, token_range range, text *resolved)
{
    for (const token *each = range.first; each < range.end && !place->is_unknown; each++) {
        text_add(resolved, each > range.first && token_follows_space(each) ? " " : "");
        if (each->kind == TOKEN_WORD && !token_is(each - 1, "::"))
            write_word(place, each, resolved);
        else
            text_append(resolved, each->start, each->length);
    }
}

static void add_instance(use place, const token *open, string_list *instances)
{
    text resolved = {0};
    write_resolved(&place, (token_range){open, token_after_group(open)}, &resolved);
    if (!place.is_unknown && instances->count < MOST_INSTANCES && resolved.size < NAME_BYTES &&
        !string_list_has(instances, text_string(&resolved)))
        string_list_add(instances, "%s", text_string(&resolved));
    text_free(&resolved);
}

static void add_use(search *state, const item *caller, const token *open, int depth,
                    string_list *instances)
{
    add_instance((use){.caller = caller}, open, instances);
    if (caller->kind != ITEM_FUNCTION || !item_template_opening(caller) || depth == DEEPEST_CALLER)
        return;
    string_list outer = {0};
    find_instances(state, caller, depth + 1, &outer);
    for (size_t i = 0; i < outer.count; i++) {
        token_list arguments;
        if (tokens_read(string_span(outer.items[i]), "", &arguments) == WW_OK)
            add_instance((use){caller, arguments.code.items + 1, 0, false}, open, instances);
        tokens_free(&arguments);
    }
    string_list_free(&outer);
}

static bool gives_arguments(const item *function, const token *open)
{
    if (!token_is(open, "<") || token_is(open + 1, "<") || token_is_any(open - 2, ". ->"))
        return false;
    const token *parameters = item_template_opening(function);
    size_t count = count_elements(open);
    bool is_variadic = tokens_contain(parameters, token_after_group(parameters), ".");
    return count > 0 && count >= item_required_arguments(function) &&
           (is_variadic || count <= count_elements(parameters));
}

/* A member of a class template gets its arguments where the class is named. */
static const token *templated_name(const item *function)
{
    const token *name = function->name;
    if (!token_is(name - 1, "::") || !token_is(name - 2, ">"))
        return name;
    while (name > function->first && !token_is(name + 1, "<"))
        name--;
    return name;
}

static void find_instances(search *state, const item *function, int depth, string_list *instances)
{
    const token *name = templated_name(function);
    FOR_EACH (const item, caller, state->list->items) {
        if (caller == function)
            continue;
        for (const token *word = caller->first; word < caller->end; word++) {
            if (state->uses_left == 0 || instances->count == MOST_INSTANCES)
                return;
            if (token_compare(word, name) != 0)
                continue;
            state->uses_left--;
            if (gives_arguments(function, word + 1))
                add_use(state, caller, word + 1, depth, instances);
        }
    }
}

static void add_specialisations(const item_list *list, const item *function, string_list *instances)
{
    for (size_t i = 0; i < list->items.count && instances->count < MOST_KERNELS; i++) {
        const item *special = &list->items.items[i];
        text arguments = {0};
        if (special->primary == function && specialisation_write_arguments(special, &arguments) &&
            !string_list_has(instances, text_string(&arguments)))
            string_list_add(instances, "%s", text_string(&arguments));
        text_free(&arguments);
    }
}

void item_find_instances(const item_list *list, const item *function, string_list *instances)
{
    search state = {list, MOST_USES};
    if (item_template_opening(function) && function->body)
        find_instances(&state, function, 0, instances);
    if (function->is_specialised)
        add_specialisations(list, function, instances);
}
