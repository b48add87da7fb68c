/* What a kernel's tokens tell: the names of its parameters, variables and members, and its traits.
 */
#include "source/signature/from_tokens.h"

#include <string.h>

/* The name in one parameter's declaration, or NULL. */
static const token *parameter_name(const token *first, const token *end)
{
    const token *name = NULL;
    int word_count = 0;
    for (const token *cursor = first; cursor < end && !token_is_any(cursor, "= [");) {
        if (token_is_any(cursor, "* & >"))
            name = NULL;
        if (cursor->kind == TOKEN_WORD &&
            !token_is_any(cursor, "const volatile struct enum __restrict* __grid_constant__")) {
            word_count += !token_is(cursor - 1, "::");
            name = cursor;
        }
        cursor = token_is(cursor, "<") ? token_after_group(cursor) : cursor + 1;
    }
    if (!name || word_count < 2 || token_is_any(name, "char short int long double"))
        return NULL;
    return name;
}

static const token *after_selectors(const token *cursor)
{
    while (token_is_any(cursor, "[ . ->") && cursor[1].kind != TOKEN_END)
        cursor = token_is(cursor, "[") ? token_after_group(cursor) : cursor + 2;
    return cursor;
}

static bool is_plain_assignment(const token *mark)
{
    return token_is(mark, "=") && !token_is(mark + 1, "=");
}

static bool is_update(const token *mark)
{
    return token_is_any(mark, "+ - * / % & | ^") &&
           (token_is(mark + 1, "=") ||
            (token_is_any(mark, "+ -") && !token_compare(mark, mark + 1)));
}

static void read_uses(const item *kernel, const token *name, parameter *used)
{
    for (const token *cursor = kernel->body; cursor < kernel->end - 1; cursor++) {
        if (token_compare(cursor, name) != 0 || token_is_any(cursor - 1, ". ->"))
            continue;
        bool is_dereferenced = token_is_any(cursor + 1, "[ ->") || token_is(cursor - 1, "*");
        bool is_address = token_is(cursor - 1, "&") && token_is_any(cursor - 2, "( , =");
        const token *next = after_selectors(cursor + 1);
        used->is_written |= is_dereferenced && (is_plain_assignment(next) || is_update(next));
        if (!is_dereferenced || is_address)
            used->is_passed_on = true;
        else if (!is_plain_assignment(next))
            used->is_read = true;
    }
}

/* 1 + the index of the one parameter that all of the kernel's tests hold the index below, or 0. */
static size_t find_guard(const item *kernel, const kernel_signature *signature, const token *index)
{
    size_t guard = 0;
    for (const token *cursor = kernel->body; cursor + 4 < kernel->end; cursor++) {
        if (token_compare(cursor, index) != 0 || !token_is_any(cursor + 1, "< >"))
            continue;
        if (token_is(cursor + 1, ">") != token_is(cursor + 2, "="))
            return 0;
        const token *limit = cursor + (token_is(cursor + 1, "<") ? 2 : 3);
        size_t named = signature->parameter_count;
        while (named > 0 && !token_is(limit, signature->parameters[named - 1].name))
            named--;
        if (named == 0 || (guard && named != guard) || !token_is_any(cursor - 1, "( ; & |") ||
            !token_is_any(limit + 1, ") ; & |"))
            return 0;
        guard = named;
    }
    return guard;
}

static bool is_changed(const item *kernel, const char *name)
{
    for (const token *cursor = kernel->body; cursor + 3 < kernel->end; cursor++)
        if (token_is(cursor, name) && (is_plain_assignment(cursor + 1) || is_update(cursor + 1) ||
                                       (token_is(cursor + 1, "<") && token_is(cursor + 2, "<")) ||
                                       (token_is(cursor - 1, "+") && token_is(cursor - 2, "+"))))
            return true;
    return false;
}

static size_t read_guard(const item *kernel, const kernel_signature *signature, const char *name)
{
    size_t guard = 0;
    for (const token *cursor = kernel->body; cursor + 3 < kernel->end; cursor++) {
        if (!token_is(cursor, name) || token_is_any(cursor - 1, ". ->"))
            continue;
        bool is_plain =
            token_is(cursor + 1, "[") && token_is(cursor + 3, "]") && !token_is(cursor - 1, "&");
        size_t own = is_plain ? find_guard(kernel, signature, cursor + 2) : 0;
        if (own == 0 || (guard && own != guard))
            return 0;
        guard = own;
    }
    return guard > 0 && is_changed(kernel, signature->parameters[guard - 1].name) ? 0 : guard;
}

static ww_status read_parameters(const item *kernel, kernel_signature *signature)
{
    const token *close = token_after_group(kernel->parameters) - 1;
    for (const token *first = kernel->parameters + 1; first < close;) {
        const token *end = first;
        while (end < close && !token_is(end, ","))
            end = token_is_any(end, "( [ { <") ? token_after_group(end) : end + 1;
        if (signature->parameter_count == MOST_PARAMETERS)
            return FAIL(WW_ERROR_UNSUPPORTED, "%s has more than %d parameters", signature->name,
                        MOST_PARAMETERS);
        parameter *next = &signature->parameters[signature->parameter_count++];
        next->is_restricted = tokens_contain(first, end, "__restrict*");
        const token *name = parameter_name(first, end);
        if (name) {
            FORMAT(next->name, "%.*s", (int)name->length, name->start);
            read_uses(kernel, name, next);
        }
        first = end + 1;
    }
    for (parameter *each = signature->parameters;
         each < signature->parameters + signature->parameter_count; each++)
        each->guard = each->name[0] ? read_guard(kernel, signature, each->name) : 0;
    return WW_OK;
}

/* Who uses a __device__ or __constant__ variable, as far as its mentions tell. */
typedef struct variable_use {
    bool is_used; /* by what the kernel reaches, as are writes */
    bool is_written;
    bool is_set_elsewhere; /* by host code or by another kernel */
} variable_use;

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

static bool is_write(const item *user, const token *word)
{
    const token *before = before_name(user, word);
    if (token_starts_assignment(after_place(word)) ||
        (before > user->first && token_is_doubled(before - 1, "+ -")))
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

static variable_use variable_find_use(const source_slice *slice, const token *name)
{
    /* Without the preprocessor, any macro may mention it. */
    variable_use use = {.is_used = slice->is_as_is};
    FOR_EACH (const item, user, slice->items.items) {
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

static ww_status read_variables(const source_slice *slice, kernel_signature *signature)
{
    const item_list *list = &slice->items;
    for (size_t i = 0; i < list->names.count; i++) {
        const token *name = list->names.items[i].name;
        const item *declaration = &list->items.items[list->names.items[i].item];
        if (declaration->kind != ITEM_VARIABLE || !name->is_kept ||
            token_is_any(name - 1, "struct union class enum") ||
            !item_is_marked(declaration, "__device__ __constant__ __managed__") ||
            item_is_marked(declaration, "const constexpr extern template __shared__"))
            continue;
        if (signature->variable_count == MOST_VARIABLES)
            return FAIL(WW_ERROR_UNSUPPORTED, "%s uses more than %d variables", signature->name,
                        MOST_VARIABLES);
        device_variable *next = &signature->variables[signature->variable_count++];
        FORMAT(next->value.name, "%s%.*s", list->scopes.items[declaration->scope],
               (int)name->length, name->start);
        next->has_initialiser = tokens_contain(name, declaration->end, "= {");
        next->is_constant_memory = item_is_marked(declaration, "__constant__");
        /* What the kernel writes and the host sets is a flag or a total that the host clears. */
        variable_use use = variable_find_use(slice, name);
        bool is_bare_constant = next->is_constant_memory && !next->has_initialiser;
        next->is_set_by_host =
            use.is_used && (is_bare_constant || (use.is_set_elsewhere && !use.is_written));
    }
    return WW_OK;
}

bool token_declares_dynamic_shared(const token *word)
{
    return token_is(word, "extern") &&
           tokens_contain(word - 1, token_seek(word, "; { [", ""), "__shared__");
}

/* A static variable in a function, or a variable template. */
static bool has_hidden_state(const item_list *list)
{
    FOR_EACH (const item, each, list->items) {
        if (each->kind == ITEM_VARIABLE && each->first->is_kept &&
            item_is_marked(each, "template") && item_is_marked(each, "__device__ __managed__") &&
            !item_is_marked(each, "const constexpr"))
            return true;
        if (each->kind != ITEM_FUNCTION || !each->body)
            continue;
        for (const token *word = each->body; word + 2 < each->end; word++)
            if (word->is_kept && token_is(word, "static") &&
                !tokens_contain(word - 1, word + 3, "const constexpr __shared__"))
                return true;
    }
    return false;
}

/* Any use of an index but its x, by one of its names or as a register in inline PTX. */
static bool may_read_rows(const token *word, const char *names, const char *ptx_register)
{
    if (word->kind == TOKEN_STRING)
        return memmem(word->start, word->length, ptx_register, strlen(ptx_register)) != NULL;
    if (!token_is_any(word, names))
        return false;
    const token *next = token_is(word + 1, "(") ? token_after_group(word + 1) : word + 1;
    return !(token_is(next, ".") && token_is(next + 1, "x"));
}

static kernel_traits read_traits(const source_slice *slice)
{
    kernel_traits traits = {
        .reads_block_size = slice_find(slice, "blockDim this_thread_block this_grid") != NULL,
        .reads_grid_size = slice_find(slice, "gridDim") != NULL,
        .names_double = slice_find(slice, "double") != NULL,
        .has_hidden_state = has_hidden_state(&slice->items),
        .uses_atomics = slice_find(slice, "atomic*") != NULL,
        .blocks_may_communicate = slice_find(slice, "atomic* __threadfence* volatile") != NULL,
    };
    const token *last = &slice->tokens.code.items[slice->tokens.code.count - 1];
    for (const token *word = slice->tokens.code.items + 1; word + 2 < last; word++) {
        if (!word->is_kept)
            continue;
        traits.indexes_threads_in_2d |= may_read_rows(word, "threadIdx thread_index", "%tid");
        traits.indexes_blocks_in_2d |=
            may_read_rows(word, "blockIdx group_index block_index", "%ctaid");
        traits.uses_clock |= token_is_any(word, "clock clock64") && token_is(word + 1, "(");
        traits.uses_static_shared |=
            token_is(word, "__shared__") && !tokens_contain(word - 1, word + 2, "extern");
        traits.uses_dynamic_shared |= token_declares_dynamic_shared(word);
    }
    return traits;
}

#define TYPE_KEYWORDS "struct class union"
#define ACCESS_KEYWORDS "public private protected"

/* The `{` of the definition that starts at `keyword`, or NULL where it starts none. */
static const token *find_body(const token *keyword)
{
    bool has_bases = false;
    for (const token *cursor = keyword + 1; cursor->kind != TOKEN_END;) {
        has_bases |= token_is(cursor, ":");
        if (token_is(cursor, "{"))
            return cursor;
        if (token_is_any(cursor, "< [") ||
            (token_is(cursor, "(") && token_is_any(cursor - 1, "alignas __align__ __attribute__")))
            cursor = token_after_group(cursor);
        else if (cursor->kind == TOKEN_WORD || token_is_any(cursor, has_bases ? ": :: ," : "::"))
            cursor++;
        else
            break;
    }
    return NULL;
}

static bool may_name_member(const token *word)
{
    return word->kind == TOKEN_WORD && word->is_kept &&
           token_is_any(word + 1, "; , [ = { : alignas __align__ __attribute__") &&
           (word[-1].kind == TOKEN_WORD || token_is_any(word - 1, "* & > , }")) &&
           !token_is_any(word - 1, TYPE_KEYWORDS " " ACCESS_KEYWORDS " enum") &&
           !token_is_any(word, TYPE_KEYWORDS
                         " " ACCESS_KEYWORDS " __* operator enum const constexpr volatile "
                         "mutable noexcept override final try inline static alignas void bool "
                         "char short int long signed unsigned float double auto");
}

/* Names that find no room are left out, and their structs are then refused for the gaps. */
static void add_member(const token *word, bool may_be_hidden, member_names *members)
{
    size_t i = 0;
    while (i < members->count && !token_is(word, members->items[i].name))
        i++;
    if (i == MOST_FIELDS || word->length >= PARAMETER_NAME_BYTES)
        return;
    FORMAT(members->items[i].name, "%.*s", (int)word->length, word->start);
    members->items[i].may_be_hidden |= may_be_hidden;
    members->count = larger(members->count, i + 1);
}

static void read_body(const token *body, bool is_private, member_names *members)
{
    const token *end = token_after_group(body) - 1;
    bool declares_data = true;
    for (const token *cursor = body + 1; cursor < end;) {
        if (token_is_any(cursor, ACCESS_KEYWORDS) && token_is(cursor + 1, ":"))
            is_private = !token_is(cursor, "public");
        if (token_is_any(cursor, "; {"))
            declares_data = true;
        if (token_is_any(cursor, "static typedef using friend"))
            declares_data = false;
        if (declares_data && may_name_member(cursor))
            add_member(cursor, is_private || token_is(cursor + 1, ":"), members);
        if (token_is(cursor, "operator"))
            cursor = token_seek(cursor, "( ; }", "[ {");
        else if (token_is(cursor, "="))
            cursor = token_seek(cursor, ", ; }", "( [ {");
        else if (token_is_any(cursor, "( [ { <"))
            cursor = token_after_group(cursor);
        else
            cursor++;
    }
}

/* The names that may be data members of the slice's structs. The compiler says which are. */
static void signature_read_members(const source_slice *slice, member_names *members)
{
    /* A macro could pass for a name, and what a virtual base holds has no fixed offset. */
    if (slice->is_as_is || slice_find(slice, "virtual"))
        return;
    for (const token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (!word->is_kept || !token_is_any(word, TYPE_KEYWORDS) || token_is(word - 1, "enum"))
            continue;
        const token *body = find_body(word);
        members->has_structs |= body != NULL;
        if (body)
            read_body(body, token_is(word, "class"), members);
    }
}

ww_status signature_read_tokens(const source_slice *slice, kernel_signature *signature)
{
    memset(signature, 0, sizeof *signature);
    FORMAT(signature->name, "%s", slice->name);
    FORMAT(signature->file, "%s", slice->entry->name->file);
    signature->line = slice->entry->name->line;
    signature->traits = read_traits(slice);
    signature_read_members(slice, &signature->members);
    WW_TRY(read_parameters(slice->entry, signature));
    return read_variables(slice, signature);
}
