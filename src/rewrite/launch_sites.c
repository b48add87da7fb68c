/* Finding a kernel's launches among a file's tokens, and editing those that are surely its own. */
#include "rewrite/launch_sites.h"

#include "rewrite/launch_leftovers.h"
#include "source/slice/kernels.h"

typedef struct site {
    const token *name; /* the last word of the kernel's */
    const token *open;
    const token *close;
    size_t argument_count;
    token_range arguments[MOST_PARAMETERS];
} site;

static size_t count_elements(const token *open, token_range *elements)
{
    size_t count = 0;
    for (const token *word = open + 1; !token_is(word, ")") && word->kind != TOKEN_END; count++) {
        const token *end = token_seek(word, ", )", "( [ {");
        if (elements && count < MOST_PARAMETERS)
            elements[count] = (token_range){word, end};
        word = end + token_is(end, ",");
    }
    return count;
}

/* Whether a kernel of the entry's name is launched at `word`. */
static bool read_site(const source_slice *slice, const token *word, site *read)
{
    if (token_compare(word, slice->entry->name) != 0 || token_is_any(word - 1, ". ->"))
        return false;
    bool is_instance = token_is(word + 1, "<") && !token_opens_launch(word + 1);
    read->name = word;
    read->open = is_instance ? token_after_group(word + 1) : word + 1;
    read->close = token_opens_launch(read->open) ? token_launch_closing(read->open) : NULL;
    if (read->close)
        read->argument_count = count_elements(read->close + 3, read->arguments);
    return read->close != NULL;
}

static void spell_tightly(const token *first, const token *end, text *spelt)
{
    for (; first < end; first++)
        text_append(spelt, first->start, first->length);
}

static const char *scope_around(const source_slice *slice, const token *word)
{
    FOR_EACH (const item, each, slice->items.items)
        if (each->first <= word && word < each->end)
            return slice->items.scopes.items[each->scope];
    return "";
}

/* How well the name at a site fits a kernel: 0 for not at all, 1 if only a `using` can make it,
 * and more the nearer the kernel's namespace is to the site's. */
static size_t name_fit(const source_slice *slice, const site *launch, const item *kernel)
{
    const token *first = launch->name;
    while (token_is(first - 1, "::") && items_have_namespace(&slice->items, first - 2))
        first -= 2;
    text written = {0};
    spell_tightly(first, launch->name + 1, &written);
    char name[NAME_BYTES];
    item_qualified_name(&slice->items, kernel, name);
    bool is_suffix = string_ends(name, text_string(&written));
    size_t omitted = strlen(name) - written.size;
    text_free(&written);
    if (!is_suffix || (omitted > 0 && name[omitted - 1] != ':'))
        return 0;
    const char *around = token_is(first - 1, "::") ? "" : scope_around(slice, launch->name);
    return strncmp(around, name, omitted) == 0 ? 2 + omitted : 1;
}

static bool takes_arguments(const item *kernel, size_t count)
{
    size_t parameter_count = 0;
    for (token_range each = {0}; token_next_element(kernel->parameters, &each);)
        parameter_count++;
    return parameter_count == count ||
           tokens_contain(kernel->parameters, token_after_group(kernel->parameters), "= .");
}

typedef enum ownership { SITE_OF_OTHER, SITE_IN_DOUBT, SITE_OF_ENTRY } ownership;

static ownership find_owner(const source_slice *slice, const site *launch)
{
    size_t own_fit = name_fit(slice, launch, slice->entry);
    ownership owner = own_fit > 0 ? SITE_OF_ENTRY : SITE_OF_OTHER;
    FOR_EACH (const item, other, slice->items.items) {
        if (other == slice->entry || !item_defines_entry(other, false) ||
            token_compare(other->name, launch->name) != 0)
            continue;
        size_t fit = name_fit(slice, launch, other);
        if (fit < own_fit || !takes_arguments(other, launch->argument_count))
            continue;
        if (fit > own_fit || !takes_arguments(slice->entry, launch->argument_count))
            return SITE_OF_OTHER;
        owner = own_fit > 0 ? SITE_IN_DOUBT : owner;
    }
    return owner;
}

static bool has_template_arguments(const site *launch, const char *wanted)
{
    text written = {0};
    spell_tightly(launch->name + 1, launch->open, &written);
    const char *next = text_string(&written);
    for (; *wanted && (*wanted == ' ' || *wanted == *next); wanted++)
        next += *wanted != ' ';
    bool is_same = !*wanted && !*next;
    text_free(&written);
    return is_same;
}

/* A launch may suit only the instance that it was made for. Names in place of that one's arguments
 * are taken to mean them, if every site has the same. */
static bool is_same_instance(const source_slice *slice, const kernel_signature *signature,
                             const site *launch)
{
    const char *instance = signature->name + strcspn(signature->name, "<");
    if (launch->open == launch->name + 1 || has_template_arguments(launch, instance))
        return true;
    text own = {0};
    spell_tightly(launch->name + 1, launch->open, &own);
    bool is_same = true;
    for (const token *word = launch->name; word < launch->open; word++)
        is_same &= word->kind != TOKEN_NUMBER;
    site other;
    for (const token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++)
        is_same &=
            !read_site(slice, word, &other) || has_template_arguments(&other, text_string(&own));
    text_free(&own);
    return is_same;
}

static bool assigns(token_range code)
{
    for (const token *word = code.first; word < code.end; word++)
        if (token_starts_assignment(word) &&
            !(token_is(word, "=") && token_is_any(word - 1, "= ! < >")))
            return true;
    return false;
}

static bool calls(token_range code)
{
    for (const token *word = code.first; word < code.end; word++) {
        if (word->kind != TOKEN_WORD ||
            token_is_any(word, "sizeof static_cast size length numel min max int unsigned long "
                               "size_t int32_t uint32_t int64_t uint64_t"))
            continue;
        const token *after = token_is(word + 1, "<") ? token_after_group(word + 1) : word + 1;
        if (token_is(after, "(") && after != word + 2)
            return true;
    }
    return false;
}

/* The grid and the block, which any shared bytes and stream follow. */
static token_range find_shape(const site *launch)
{
    int commas = 0;
    const token *end = launch->open + 3;
    while (end < launch->close && (commas += token_is(end, ",")) < 2)
        end = token_is_any(end, "( [ {") ? token_after_group(end) : end + 1;
    return (token_range){launch->open + 3, commas > 0 ? end : launch->open + 3};
}

static token_range find_old_grid(const site *launch)
{
    const token *first = find_shape(launch).first;
    return (token_range){first, token_seek(first, ",", "( [ {")};
}

/* NULL if it can be edited. */
static const char *find_obstacle(const source_slice *slice, const kernel_signature *signature,
                                 const launch_formula *formula, const site *launch)
{
    token_range shape = find_shape(launch);
    if (find_owner(slice, launch) == SITE_IN_DOUBT)
        return "it may be of another kernel of that name";
    if (!is_same_instance(slice, signature, launch))
        return "it may be of another instance of the template";
    if (shape.first == shape.end || assigns(shape))
        return "its grid and block cannot be replaced safely";
    for (size_t i = 0; i < signature->parameter_count; i++) {
        if (!launch_formula_uses(formula, signature->parameters[i].name))
            continue;
        if (i >= launch->argument_count || launch->argument_count > signature->parameter_count ||
            !takes_arguments(slice->entry, launch->argument_count))
            return "its arguments cannot be matched to the parameters";
        if (assigns(launch->arguments[i]) || calls(launch->arguments[i]))
            return "an argument that the grid needs may have side effects";
    }
    return NULL;
}

/* A macro's body need not have brackets of its own. */
static bool is_unbracketed_macro(const source_slice *slice, const token *word)
{
    FOR_EACH (const token, directive, slice->tokens.directives) {
        token name;
        byte_span body;
        if (!token_read_define(directive, &name, &body) || token_compare(&name, word) != 0)
            continue;
        for (size_t i = 0; i < body.size; i++)
            if (strchr("+-*<>|&^?%/", ((const char *)body.data)[i]))
                return true;
    }
    return false;
}

static bool needs_brackets(const source_slice *slice, token_range argument)
{
    for (const token *word = argument.first; word < argument.end;) {
        bool opens = word > argument.first && token_is_any(word, "( [");
        if ((word->kind == TOKEN_MARK && !opens && !token_is_any(word, ". -> ::")) ||
            is_unbracketed_macro(slice, word))
            return true;
        word = opens ? token_after_group(word) : word + 1;
    }
    return false;
}

static void edit_site(const source_slice *slice, const kernel_signature *signature,
                      const launch_formula *formula, const site *launch, edit_list *edits)
{
    string_list arguments = {0};
    text code = {0};
    for (size_t i = 0; i < smaller(launch->argument_count, signature->parameter_count); i++) {
        tokens_spell(launch->arguments[i], &code);
        string_list_add(&arguments, needs_brackets(slice, launch->arguments[i]) ? "(%s)" : "%s",
                        text_string(&code));
        edits->failed |= code.failed || arguments.failed;
        text_clear(&code);
    }
    token_range shape = find_shape(launch);
    text old_grid = {0};
    tokens_spell(find_old_grid(launch), &old_grid);
    edits->failed |= old_grid.failed;
    if (!edits->failed)
        launch_formula_write_code(formula, signature, string_list_view(&arguments),
                                  text_string(&old_grid), &code);
    text_free(&old_grid);
    const char *end = shape.end[-1].start + shape.end[-1].length;
    edits_add(edits, shape.first->start, (size_t)(end - shape.first->start), "%s",
              text_string(&code));
    edits->failed |= code.failed;
    text_free(&code);
    string_list_free(&arguments);
}

static bool macro_launches(const token *directive, const token *kernel_name)
{
    token name;
    byte_span body;
    token_list tokens = {0};
    bool names_kernel = false;
    bool launches = false;
    if (token_read_define(directive, &name, &body) && tokens_read(body, "", &tokens) == WW_OK) {
        for (const token *word = tokens.code.items + 1; word->kind != TOKEN_END; word++) {
            names_kernel |= token_compare(word, kernel_name) == 0;
            launches |= token_opens_launch(word);
        }
    }
    tokens_free(&tokens);
    return names_kernel && launches;
}

/* What the new launch no longer has of the old one. */
static token_range find_dropped(const launch_formula *formula, const site *launch)
{
    token_range shape = find_shape(launch);
    if (formula->grid[1].is_kept || formula->grid[2].is_kept)
        shape.first = find_old_grid(launch).end;
    return shape;
}

ww_status launch_sites_edit(const source_slice *slice, const kernel_signature *signature,
                            const launch_formula *launch, edit_list *edits, launch_sites *sites)
{
    FOR_EACH (const token, directive, slice->tokens.directives)
        if (macro_launches(directive, slice->entry->name))
            WW_TRY(LIST_PUSH(&sites->left, ((left_site){directive->line, "it is in a macro"})));
    token_range_list dropped = {0};
    ww_status status = WW_OK;
    site found;
    for (const token *word = slice->tokens.code.items + 1;
         status == WW_OK && word->kind != TOKEN_END; word++) {
        if (!read_site(slice, word, &found) || find_owner(slice, &found) == SITE_OF_OTHER)
            continue;
        const char *obstacle = find_obstacle(slice, signature, launch, &found);
        if (obstacle) {
            status = LIST_PUSH(&sites->left, ((left_site){word->line, obstacle}));
        } else {
            edit_site(slice, signature, launch, &found, edits);
            sites->edited_count++;
            status = LIST_PUSH(&dropped, find_dropped(launch, &found));
        }
    }
    if (status == WW_OK)
        status = launch_leftovers_remove(slice, &dropped, edits);
    free(dropped.items);
    return status;
}
