/* The kernels that a file defines, as its tokens describe them. */
#include "source/slice/kernels.h"

#define RESTRICTIONS "__restrict* __grid_constant__"

bool item_is_specialisation(const item *function)
{
    const token *open = item_template_opening(function);
    return function->kind == ITEM_FUNCTION &&
           (token_is(function->parameters - 1, ">") || (open && token_is(open + 1, ">")));
}

bool item_defines_entry(const item *function, bool wants_host)
{
    return function->kind == ITEM_FUNCTION && (function->body || function->is_specialised) &&
           !item_is_specialisation(function) &&
           item_is_marked(function, "__global__") != wants_host &&
           !token_is_any(function->name, wants_host ? "main operator" : "operator");
}

void item_qualified_name(const item_list *list, const item *function, char name[NAME_BYTES])
{
    const token *first = function->name;
    while (token_is(first - 1, "::") && first[-2].kind == TOKEN_WORD)
        first -= 2;
    text joined = {0};
    for (; first <= function->name; first++)
        text_append(&joined, first->start, first->length);
    string_format(name, NAME_BYTES, "%s%s", list->scopes.items[function->scope],
                  text_string(&joined));
    text_free(&joined);
}

bool items_share_name(const item_list *list, const item *first, const item *second)
{
    if (first->kind != ITEM_FUNCTION || second->kind != ITEM_FUNCTION ||
        token_compare(first->name, second->name) != 0)
        return false;
    char first_name[NAME_BYTES];
    char second_name[NAME_BYTES];
    item_qualified_name(list, first, first_name);
    item_qualified_name(list, second, second_name);
    return string_equal(first_name, second_name);
}

bool item_is_overloaded(const item_list *list, const item *function)
{
    bool is_host = !item_is_marked(function, "__global__");
    FOR_EACH (const item, other, list->items)
        if (other != function && items_share_name(list, function, other) &&
            item_defines_entry(other, is_host))
            return true;
    return false;
}

const token *item_template_opening(const item *function)
{
    const token *first = function->first;
    return token_is(first, "template") && token_is(first + 1, "<") ? first + 1 : NULL;
}

const token *template_parameter_name(token_range parameter)
{
    const token *end = parameter.first;
    while (end < parameter.end && !token_is(end, "="))
        end++;
    return end - 1;
}

size_t item_required_arguments(const item *function)
{
    const token *open = item_template_opening(function);
    size_t count = 0;
    for (token_range each = {0}; open && token_next_element(open, &each);)
        count += !tokens_contain(each.first, each.end, "= .");
    return count;
}

/* A parameter's declaration, less its default value. */
typedef struct declaration {
    token_range tokens;
    const token *name; /* NULL if it has none */
} declaration;

static declaration read_declaration(token_range whole)
{
    declaration read = {.tokens = {whole.first, whole.first}};
    bool has_type = false;
    while (read.tokens.end < whole.end && !token_is(read.tokens.end, "=")) {
        const token *word = read.tokens.end;
        read.tokens.end = token_is_any(word, "< [") ? token_after_group(word) : word + 1;
        if (word->kind != TOKEN_WORD ||
            token_is_any(word, "const volatile struct enum typename " RESTRICTIONS))
            continue;
        if (has_type && !token_is(word - 1, "::") &&
            !token_is_any(word, "char short int long double unsigned signed"))
            read.name = word;
        has_type = true;
    }
    return read;
}

static void write_type(token_range whole, const char *ignored, text *type)
{
    declaration read = read_declaration(whole);
    const token *previous = NULL;
    for (const token *each = read.tokens.first; each < read.tokens.end; each++) {
        if (each == read.name || token_is_any(each, ignored))
            continue;
        bool is_wordy = each->kind != TOKEN_MARK || token_is_any(each, "* &");
        if (previous && is_wordy && (previous->kind != TOKEN_MARK || token_is(previous, ",")))
            text_add(type, " ");
        text_append(type, each->start, each->length);
        previous = each;
    }
}

static void write_types(const token *open, const char *ignored, text *types)
{
    text_add(types, "(");
    for (token_range each = {0}; token_next_element(open, &each);) {
        text_add(types, each.first == open + 1 ? "" : ", ");
        if (!token_is(each.first, "void") || each.end != each.first + 1)
            write_type(each, ignored, types);
    }
    text_add(types, ")");
}

void item_write_parameter_types(const item *function, text *types)
{
    write_types(function->parameters, RESTRICTIONS, types);
}

static bool have_same_types(const token *first, const token *second, const char *ignored)
{
    text first_types = {0};
    text second_types = {0};
    write_types(first, ignored, &first_types);
    write_types(second, ignored, &second_types);
    bool are_same = string_equal(text_string(&first_types), text_string(&second_types));
    text_free(&first_types);
    text_free(&second_types);
    return are_same;
}

int item_match_parameters(const item *function, const token *open)
{
    if (have_same_types(function->parameters, open, RESTRICTIONS))
        return 2;
    return have_same_types(function->parameters, open, "const volatile " RESTRICTIONS);
}

bool item_keeps_parameter_names(const item *function, const item *earlier)
{
    token_range own = {0};
    for (token_range each = {0}; token_next_element(earlier->parameters, &each) &&
                                 token_next_element(function->parameters, &own);) {
        const token *name = read_declaration(each).name;
        const token *own_name = read_declaration(own).name;
        if (name && (!own_name || token_compare(name, own_name) != 0))
            return false;
    }
    return true;
}

void item_write_choice(const item_list *list, const item *function, const char *arguments,
                       text *choice)
{
    char name[NAME_BYTES];
    item_qualified_name(list, function, name);
    text_printf(choice, "%s%s", name, arguments);
    if (item_is_overloaded(list, function))
        item_write_parameter_types(function, choice);
}
