/* Splitting tokens into declarations. */
#include "source/items.h"

enum { DEEPEST_NAMESPACE = 64, MOST_NAMESPACES = 4096, MOST_ITEMS = 100000 };

/* Words whose parentheses are not a function's parameters. */
static bool is_attribute(const token *word)
{
    return token_is_any(word, "__attribute__ __align__ alignas __declspec __launch_bounds__ "
                              "__maxnreg__ __cluster_dims__ decltype noexcept __typeof__ throw");
}

static token *start_of_line(token *cursor, const token *first)
{
    while (cursor > first && cursor[-1].line == cursor->line && cursor[-1].file == cursor->file &&
           !token_is_any(cursor - 1, "; }"))
        cursor--;
    return cursor;
}

/* A kernel is never inside braces. One that seems to be follows code with a brace missing. */
static token *end_of_braces(token *open, token *limit)
{
    int depth = 0;
    for (token *cursor = open; cursor < limit; cursor++) {
        depth += token_is(cursor, "{") - token_is(cursor, "}");
        if (depth == 0)
            return cursor + 1;
        if (token_is(cursor, "__global__") && !token_is(cursor - 1, "friend")) {
            token *start = start_of_line(cursor, open + 1);
            token *previous = start > open + 1 ? start_of_line(start - 1, open + 1) : start;
            return token_is(previous, "template") ? previous : start;
        }
    }
    return limit;
}

/* Parentheses in a declaration's head hold no statement, so an unclosed one ends early. */
static token *end_of_parentheses(token *open, token *limit)
{
    int depth = 0;
    for (token *cursor = open; cursor < limit; cursor++) {
        depth += token_is_any(cursor, "( [") - token_is_any(cursor, ") ]");
        if (depth == 0)
            return cursor + 1;
        if (token_is_any(cursor, "; __global__"))
            return cursor;
    }
    return limit;
}

/* In an initialiser, as for a lambda, one of these words follows an operator or a bracket. */
static bool starts_device_item(const token *word)
{
    return token_is_any(word, "__global__ __device__ template") && word[-1].line != word->line &&
           !token_is_any(word - 1, ":: -> ] =");
}

static token *after_operator_name(token *keyword, const token *limit)
{
    token *cursor = keyword + 1;
    if (token_is(cursor, "("))
        cursor++;
    while (cursor < limit && !token_is_any(cursor, "( ;"))
        cursor++;
    return cursor;
}

/* Reads up to what shows the item's kind: parameters, a brace, an initialiser or the end. */
static void read_head(item *found, token *limit)
{
    token *cursor = found->first;
    while (cursor < limit && !token_is_any(cursor, "; { } =")) {
        if (token_is(cursor, "operator")) {
            found->name = cursor;
            cursor = after_operator_name(cursor, limit);
        } else if (token_is(cursor, "<")) {
            token *end = token_after_group(cursor);
            cursor = end < limit ? end : limit;
        } else if (token_is(cursor, "[") || (token_is(cursor, "(") && is_attribute(cursor - 1))) {
            cursor = end_of_parentheses(cursor, limit);
        } else if (token_is(cursor, "(")) {
            break;
        } else if (token_is(cursor, ":")) {
            while (cursor < limit && !token_is_any(cursor, "; { }") && !starts_device_item(cursor))
                cursor++;
            break;
        } else {
            if (cursor->kind == TOKEN_WORD && !is_attribute(cursor) && !token_is(cursor, "final"))
                found->name = cursor;
            cursor++;
        }
    }
    found->head_end = cursor;
}

static bool starts_parameters(const token *open)
{
    return token_is(open, "(") && !token_is_any(open + 1, "* &") && open[1].kind != TOKEN_NUMBER &&
           open[1].kind != TOKEN_STRING;
}

static item_kind classify(const item *found)
{
    if (token_is(found->first, "using") && token_is(found->first + 1, "namespace"))
        return ITEM_USING_NAMESPACE;
    if (item_is_marked(found, "typedef using namespace concept"))
        return ITEM_TYPE;
    if (!found->name || token_is(found->first, "static_assert"))
        return ITEM_OTHER;
    if (starts_parameters(found->head_end))
        return ITEM_FUNCTION;
    bool is_tagged = item_is_marked(found, "struct class union enum");
    bool is_forward = token_is(found->head_end, ";") &&
                      token_is_any(found->head_end - 2, "struct class union enum");
    if (is_tagged && (token_is(found->head_end, "{") || is_forward))
        return item_is_marked(found, "__device__ __constant__") ? ITEM_VARIABLE : ITEM_TYPE;
    return ITEM_VARIABLE;
}

static token *read_tail(item *found, token *limit)
{
    bool is_function = found->kind == ITEM_FUNCTION;
    token *cursor = found->head_end;
    while (cursor < limit && !token_is(cursor, "}")) {
        if (token_is(cursor, ";"))
            return cursor + 1;
        /* An unknown macro or a sentence, with no semicolon, and then the next declaration. */
        if (is_function ? token_is_any(cursor, "__global__ __device__ template")
                        : starts_device_item(cursor))
            return start_of_line(cursor, found->head_end + is_function);
        if (token_is_any(cursor, "( [")) {
            cursor = end_of_parentheses(cursor, limit);
        } else if (token_is(cursor, "{")) {
            if (is_function || cursor == found->head_end)
                found->body = cursor;
            cursor = end_of_braces(cursor, limit);
            /* Braces followed by more belong to a constructor's initialisers. */
            if (!token_is(cursor - 1, "}") || (is_function && !token_is_any(cursor, ", { catch")))
                return cursor;
        } else {
            cursor++;
        }
    }
    return cursor;
}

item item_read(token *first, token *limit)
{
    item found = {.first = first};
    read_head(&found, limit);
    found.kind = classify(&found);
    if (found.kind == ITEM_FUNCTION)
        found.parameters = found.head_end;
    found.end = read_tail(&found, limit);
    if (found.end <= first)
        found.end = first + 1;
    return found;
}

bool item_is_marked(const item *declaration, const char *words)
{
    token *cursor = declaration->first;
    while (cursor < declaration->head_end) {
        if (token_is_any(cursor, words))
            return true;
        cursor = token_is_any(cursor, "< [") ? token_after_group(cursor) : cursor + 1;
    }
    return false;
}

bool item_declares_inside(const item *function, const token *word)
{
    if (function->kind != ITEM_FUNCTION)
        return false;
    for (const token *name = function->parameters + 1; name < function->end; name++) {
        if (token_compare(name, word) != 0 || !token_is_any(name + 1, ", ) = ; ["))
            continue;
        bool is_parameter = !function->body || name < function->body;
        if (name[-1].kind == TOKEN_WORD ? !token_is_any(name - 1, "return else case do")
                                        : is_parameter && token_is_any(name - 1, "* & >"))
            return !token_is_any(word, "int char short long double");
    }
    return false;
}

static ww_status declare(item_list *list, const token *name)
{
    return LIST_PUSH(&list->names, ((declared_name){name, list->items.count - 1}));
}

static ww_status declare_enumerators(item_list *list, const item *found)
{
    for (const token *cursor = found->body; cursor < found->end; cursor++)
        if (cursor->kind == TOKEN_WORD && token_is_any(cursor - 1, "{ ,"))
            WW_TRY(declare(list, cursor));
    return WW_OK;
}

/* As in `int count __align__(16);`. */
static bool has_final_attribute(const token *word)
{
    return is_attribute(word + 1) && token_is(word + 2, "(") &&
           token_is_any(token_after_group(word + 2), "; , =");
}

/* As in `template <> constexpr bool is_on<char> = false;`. */
static bool is_specialised(const item *found, const token *word)
{
    return word == found->name && token_is(found->first, "template") && token_is(word + 1, "<");
}

/* A declared name is a word before one of ; , [ = { ( outside brackets and initialisers, or the
 * word in `(*name)`. */
static ww_status declare_declarators(item_list *list, const item *found)
{
    bool is_in_initialiser = false;
    for (const token *cursor = found->first; cursor < found->end;) {
        if (token_is_any(cursor, "= ,"))
            is_in_initialiser = token_is(cursor, "=");
        if (!is_in_initialiser && cursor->kind == TOKEN_WORD && !is_attribute(cursor) &&
            (token_is_any(cursor + 1, "; , [ = { (") || is_specialised(found, cursor) ||
             has_final_attribute(cursor)) &&
            !token_is_any(cursor, "struct union enum") && !token_is(cursor - 1, ":") &&
            (cursor[1].start[0] != '(' || !token_is(cursor + 2, "*")))
            WW_TRY(declare(list, cursor));
        if (!is_in_initialiser && token_is(cursor, "(") && token_is(cursor + 1, "*") &&
            cursor[2].kind == TOKEN_WORD)
            WW_TRY(declare(list, cursor + 2));
        bool is_group = token_is_any(cursor, is_in_initialiser ? "( [ {" : "( [ { <");
        cursor = is_group ? token_after_group(cursor) : cursor + 1;
    }
    return WW_OK;
}

/* `Shape::area` comes and goes with Shape. */
static const token *owning_name(const item_list *list, const token *name)
{
    const token *separator = token_is(name - 1, "~") ? name - 2 : name - 1;
    if (!token_is(separator, "::"))
        return name;
    const token *owner = separator - 1;
    if (token_is(owner, ">")) {
        while (owner->kind != TOKEN_END && !token_is(owner + 1, "<"))
            owner--;
    }
    return owner->kind == TOKEN_WORD && !items_have_namespace(list, owner) ? owner : name;
}

static ww_status add_item(item_list *list, item found)
{
    if (list->items.count == MOST_ITEMS)
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s:%d: the source has more declarations than the limit of %d",
                    found.first->file, found.first->line, MOST_ITEMS);
    WW_TRY(LIST_PUSH(&list->items, found));
    if (found.kind == ITEM_FUNCTION) {
        bool is_operator = token_is(found.name - 1, "operator");
        return declare(list, owning_name(list, is_operator ? found.name - 1 : found.name));
    }
    if (found.kind != ITEM_TYPE && found.kind != ITEM_VARIABLE)
        return WW_OK;
    if (found.body && found.name && !token_is_any(found.name, "struct class union enum"))
        WW_TRY(declare(list, found.name));
    if (found.body && item_is_marked(&found, "enum"))
        WW_TRY(declare_enumerators(list, &found));
    return declare_declarators(list, &found);
}

/* The `{` of the namespace or `extern "C"` block that starts here, or NULL. */
static token *block_opening(token *cursor, text *scope)
{
    if (token_is(cursor, "extern") && cursor[1].kind == TOKEN_STRING)
        return token_is(cursor + 2, "{") ? cursor + 2 : NULL;
    if (token_is(cursor, "inline"))
        cursor++;
    if (!token_is(cursor, "namespace"))
        return NULL;
    for (cursor++; cursor->kind == TOKEN_WORD || token_is(cursor, "::"); cursor++)
        if (cursor->kind == TOKEN_WORD)
            text_printf(scope, "%.*s::", (int)cursor->length, cursor->start);
    return token_is(cursor, "{") ? cursor : NULL;
}

static token *enter_block(token *cursor, size_t outer_scope, item_list *list)
{
    text scope = {0};
    token *open = block_opening(cursor, &scope);
    if (open)
        string_list_add(&list->scopes, "%s%s", list->scopes.items[outer_scope],
                        text_string(&scope));
    text_free(&scope);
    return open;
}

static int compare_names(const void *first, const void *second)
{
    return token_compare(((const declared_name *)first)->name,
                         ((const declared_name *)second)->name);
}

void names_sort(name_index *names)
{
    if (names->count > 0)
        qsort(names->items, names->count, sizeof(declared_name), compare_names);
}

size_t names_find(const name_index *names, const token *word)
{
    size_t low = 0;
    size_t high = names->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (token_compare(names->items[middle].name, word) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool names_match(const name_index *names, size_t position, const token *word)
{
    return position < names->count && token_compare(names->items[position].name, word) == 0;
}

bool names_contain(const name_index *names, const token *word)
{
    return names_match(names, names_find(names, word), word);
}

ww_status items_split(token_list *tokens, item_list *list)
{
    *list = (item_list){0};
    string_list_add(&list->scopes, "%s", "");
    size_t scopes[DEEPEST_NAMESPACE + 1] = {0};
    size_t depth = 0;
    token *limit = &tokens->code.items[tokens->code.count - 1];
    for (token *cursor = tokens->code.items + 1; cursor < limit;) {
        WW_TRY(string_list_status(&list->scopes));
        token *open = enter_block(cursor, scopes[depth], list);
        if (open && depth == DEEPEST_NAMESPACE)
            return FAIL(WW_ERROR_ARGUMENT, "%s:%d: namespaces are nested more than %d deep",
                        cursor->file, cursor->line, DEEPEST_NAMESPACE);
        if (open && list->scopes.count > MOST_NAMESPACES + 1)
            return FAIL(WW_ERROR_ARGUMENT,
                        "%s:%d: the source opens more namespaces than the limit of %d",
                        cursor->file, cursor->line, MOST_NAMESPACES);
        if (open) {
            scopes[++depth] = list->scopes.count - 1;
            for (; cursor <= open; cursor++)
                cursor->is_kept = true;
        } else if (token_is(cursor, "}")) {
            cursor->is_kept = depth > 0;
            depth -= depth > 0;
            cursor++;
        } else {
            item found = item_read(cursor, limit);
            found.scope = scopes[depth];
            WW_TRY(add_item(list, found));
            cursor = found.end;
        }
    }
    names_sort(&list->names);
    return WW_OK;
}

void items_free(item_list *list)
{
    free(list->items.items);
    free(list->names.items);
    string_list_free(&list->scopes);
    *list = (item_list){0};
}

bool items_have_namespace(const item_list *list, const token *name)
{
    char suffix[NAME_BYTES];
    FORMAT(suffix, "::%.*s::", (int)name->length, name->start);
    for (size_t i = 0; i < list->scopes.count; i++)
        if (string_equal(list->scopes.items[i], suffix + 2) ||
            string_ends(list->scopes.items[i], suffix))
            return true;
    return false;
}
