/* Making kernels and device variables register themselves, with the macros of host_pass.cuh and
 * device_pass.cuh. */
#include "program/build/registration.h"

#include "source/file_names.h"
#include "source/signature/from_tokens.h"
#include "source/slice/kernels.h"

#include <inttypes.h>

#define QUALIFIER_WORDS                                                                            \
    "const volatile register struct union enum class typename __restrict* __grid_constant__"
#define BUILT_IN_WORDS "char short int long double unsigned signed __int128"

typedef struct parameter_name {
    char word[NAME_BYTES];
    bool is_pack;
} parameter_name;

/* The `class` of `class T`, which `typename T::size N` does not have. */
static bool is_kind_word(const token *word)
{
    return token_is_any(word, "class typename") && !token_is(word + 1, "::") &&
           !token_is_any(word + 2, ":: <");
}

/* Gives the parameter a name if it has none. */
static parameter_name name_parameter(outline *file, token_range whole, bool is_of_template)
{
    parameter_name found = {0};
    bool has_type = false;
    token *word = (token *)whole.first;
    while (word < whole.end && !token_is_any(word, "= )") &&
           !(token_is(word, "[") && word > whole.first)) {
        if (token_is_any(word, "__attribute__ alignas __align__ decltype __typeof__ template") &&
            token_is_any(word + 1, "( <")) {
            has_type |= token_is_any(word, "decltype __typeof__");
            word = token_after_group(word + 1);
            continue;
        }
        found.is_pack |= token_is(word, ".");
        if (is_of_template && is_kind_word(word)) {
            has_type = true;
        } else if (word->kind == TOKEN_WORD && !token_is_any(word, QUALIFIER_WORDS)) {
            if (has_type && !token_is_any(word - 1, ":: template") && !token_is(word + 1, "::") &&
                !token_is_any(word, BUILT_IN_WORDS " template")) {
                FORMAT(found.word, "%.*s", (int)word->length, word->start);
                return found;
            }
            has_type = true;
        }
        word = token_is_any(word, "< [") ? token_after_group(word) : word + 1;
    }
    FORMAT(found.word, "ww_unnamed_%zu", (size_t)(word - file->slice.tokens.code.items));
    outline_append(file, word - 1, " %s ", found.word);
    return found;
}

/* The kernel's own name, with the template arguments of the instance that says it. */
static void write_self(outline *file, const item *kernel, const char *name, text *self)
{
    text_printf(self, "::%s", name);
    tokens_spell((token_range){kernel->name + 1, kernel->parameters}, self);
    const token *open = item_template_opening(kernel);
    if (!open || token_is(open + 1, ">"))
        return;
    parameter_name last = {0};
    for (token_range each = {0}; !last.is_pack && token_next_element(open, &each);) {
        last = name_parameter(file, each, true);
        text_printf(self, "%s%s%s", each.first == open + 1 ? "<" : ", ", last.word,
                    last.is_pack ? "..." : "");
    }
    text_add(self, ">");
}

typedef struct parameter_lists {
    text types;
    text values;
    text names;
} parameter_lists;

static void list_parameters(outline *file, const item *kernel, parameter_lists *lists)
{
    size_t index = 0;
    for (token_range each = {0}; token_next_element(kernel->parameters, &each); index++) {
        if (token_is(each.first, "void") && each.end == each.first + 1)
            continue;
        parameter_name name = name_parameter(file, each, false);
        const char *comma = lists->names.size > 0 ? "," : "";
        const char *dots = name.is_pack ? "..." : "";
        text_printf(&lists->types, "%stypename ::ww::unrestricted<decltype(%s)>::type%s", comma,
                    name.word, dots);
        text_printf(&lists->values, "%s%s%s", comma, name.word, dots);
        if (string_starts(name.word, "ww_unnamed_"))
            text_printf(&lists->names, "%sarg%zu", comma, index);
        else
            text_printf(&lists->names, "%s%s", comma, name.word);
    }
}

static const token *find_dynamic_shared_name(const item *kernel)
{
    for (const token *word = kernel->body; word < kernel->end; word++)
        if (token_declares_dynamic_shared(word))
            return token_seek(word, "[ ;", "(") - 1;
    return NULL;
}

/* They may be on a declaration alone. */
static const token *find_bounds(const outline *file, const item *kernel)
{
    const item *bounded = kernel;
    FOR_EACH (const item, other, file->slice.items.items)
        if (!item_is_marked(bounded, "__launch_bounds__") && !other->body &&
            items_share_name(&file->slice.items, kernel, other) && !item_template_opening(other) &&
            !item_template_opening(kernel) && item_match_parameters(other, kernel->parameters))
            bounded = other;
    return token_seek(bounded->first, "__launch_bounds__ { ;", "(");
}

static void write_facts(const outline *file, const item *kernel, const char *name,
                        const text *names, bool is_checked, text *facts)
{
    text_printf(facts, "\"%s\", ", name);
    text_add_literal(facts, kernel->name->file);
    const token *shared = find_dynamic_shared_name(kernel);
    text_printf(facts, ", \"%s\", \"%.*s\", %d, ::ww::block_limit", text_string(names),
                shared ? (int)shared->length : 0, shared ? shared->start : "", kernel->name->line);
    const token *bounds = find_bounds(file, kernel);
    if (token_is(bounds, "__launch_bounds__"))
        tokens_spell((token_range){bounds + 1, token_after_group(bounds + 1)}, facts);
    else
        text_add(facts, "()");
    bool waits = is_checked || tokens_contain(kernel->body, kernel->end, "__syncthreads*");
    text_printf(facts, ", %s", waits ? "false" : "true");
}

static void register_kernel(outline *file, const item *kernel, bool is_device_pass, bool is_checked)
{
    char name[NAME_BYTES];
    item_qualified_name(&file->slice.items, kernel, name);
    text self = {0};
    text facts = {0};
    parameter_lists lists = {0};
    write_self(file, kernel, name, &self);
    list_parameters(file, kernel, &lists);
    if (is_device_pass) {
        write_facts(file, kernel, name, &lists.names, is_checked, &facts);
        outline_append(file, kernel->body, " WW_RECORD((%s), (%s), %s) ", text_string(&facts),
                       text_string(&lists.types), text_string(&self));
    } else {
        outline_remove(file, kernel->body + 1, kernel->end - 1);
        outline_append(file, kernel->body, " WW_STUB(\"%s\", (%s), (%s), %s) ", name,
                       text_string(&lists.types), text_string(&lists.values), text_string(&self));
    }
    text_free(&self);
    text_free(&facts);
    text_free(&lists.types);
    text_free(&lists.values);
    text_free(&lists.names);
}

void register_kernels(outline *file, bool is_device_pass, bool is_checked)
{
    FOR_EACH (const outlined_function, each, file->functions)
        if (each->side == SIDE_KERNEL && each->declaration.body)
            register_kernel(file, &each->declaration, is_device_pass, is_checked);
}

typedef struct declared_variable {
    const item *declaration;
    token *name;
    size_t number;
    char written[NAME_BYTES]; /* as the declaration has it */
    char full[NAME_BYTES];
    char key[NAME_BYTES];
    bool is_defined;
} declared_variable;

static void register_plain(outline *file, const declared_variable *each, bool is_device_pass)
{
    const char *space =
        item_is_marked(each->declaration, "__constant__") ? "MODULE_CONSTANT" : "MODULE_DEVICE";
    token *end = each->declaration->end - 1;
    if (is_device_pass)
        outline_append(file, end,
                       " WW_VARIABLE(%zu, \"%s\", \"%s\", (void *)__builtin_addressof(%s), "
                       "sizeof %s, %s)",
                       each->number, each->key, each->full, each->written, each->written, space);
    else
        outline_append(file, end,
                       " __attribute__((unused)) static auto ww_variable_%zu = "
                       "::ww::register_variable(%s, \"%s\", \"%s\", %s);",
                       each->number, each->written, each->key, each->full, space);
}

/* The declaration then gives only the first contents. Its name becomes a reference to memory that
 * both sides reach at one address. */
static void register_managed(outline *file, const declared_variable *each, bool is_device_pass,
                             uint64_t unit)
{
    token *end = each->declaration->end - 1;
    const char *name = each->written;
    bool is_static = item_is_marked(each->declaration, "static");
    each->name->before = "ww_first_";
    if (!is_device_pass) {
        const char *storage = !each->is_defined ? "extern" : is_static ? "static" : "";
        outline_append(file, end, " __attribute__((unused)) %s decltype(ww_first_%s) &%s", storage,
                       name, name);
        if (each->is_defined)
            outline_append(file, end,
                           " = *::ww::register_variable(ww_first_%s, \"%s\", \"%s\", "
                           "MODULE_MANAGED)",
                           name, each->key, each->full);
        outline_append(file, end, ";");
        return;
    }
    cache_key hash = {0};
    cache_key_add_string(&hash, each->full);
    char label[64];
    FORMAT(label, "ww_managed_%" PRIx64, hash.words[0] ^ (is_static ? unit : 0));
    outline_append(file, end, " extern decltype(ww_first_%s) &%s asm(\"%s\");", name, name, label);
    if (each->is_defined)
        outline_append(file, end,
                       " WW_MANAGED_POINTER(\"%s\") extern \"C\" char %s[]; WW_VARIABLE(%zu, "
                       "\"%s\", \"%s\", %s, sizeof %s, MODULE_MANAGED)",
                       label, label, each->number, each->key, each->full, label, name);
}

/* Its instances, and a function's static variables, have no place to register from. */
static ww_status refuse_unregistered(const outline *file)
{
    const token *code = file->slice.tokens.code.items;
    FOR_EACH (const item, each, file->slice.items.items) {
        bool is_template = each->kind == ITEM_VARIABLE && item_is_marked(each, "template");
        const token *found = NULL;
        for (const token *word = each->first; !found && word < each->end; word++)
            if (token_is(word, "__managed__") && (is_template || each->kind != ITEM_VARIABLE))
                found = word;
        bool is_device_template = is_template && item_is_marked(each, DEVICE_VARIABLE_WORDS) &&
                                  !item_is_marked(each, "const constexpr");
        for (const token *word = code + 1; is_device_template && !found && word->kind != TOKEN_END;
             word++)
            if (!word->is_kept && token_compare(word, each->name) == 0 && token_is(word + 1, "<"))
                found = word;
        if (found)
            return FAIL(WW_ERROR_UNSUPPORTED,
                        "%s:%d: the CPU cannot share a variable with the host that is a template "
                        "or is inside a function (`%.*s`)",
                        found->file, found->line, (int)found->length, found->start);
    }
    return WW_OK;
}

/* No constructor runs on the device, so nvcc too wants a constant. */
static void require_constant_starts(outline *file)
{
    FOR_EACH (const item, each, file->slice.items.items)
        if (each->kind == ITEM_VARIABLE && item_is_marked(each, DEVICE_VARIABLE_WORDS) &&
            !item_is_marked(each, "constexpr __shared__") && token_is(each->head_end, "="))
            outline_append(file, token_seek(each->first, DEVICE_VARIABLE_WORDS, ""),
                           " WW_STARTS_CONSTANT");
}

ww_status register_variables(outline *file, bool is_device_pass, uint64_t unit)
{
    WW_TRY(refuse_unregistered(file));
    if (is_device_pass)
        require_constant_starts(file);
    const item_list *list = &file->slice.items;
    for (size_t i = 0; list->items.items && i < list->names.count; i++) {
        declared_variable each = {.declaration = &list->items.items[list->names.items[i].item],
                                  .name = (token *)list->names.items[i].name,
                                  .number = i};
        const item *declaration = each.declaration;
        if (declaration->kind != ITEM_VARIABLE || !token_is(declaration->end - 1, ";") ||
            !item_is_marked(declaration, DEVICE_VARIABLE_WORDS) ||
            item_is_marked(declaration, "template __shared__") ||
            token_is_any(each.name - 1, "struct class union enum") ||
            (declaration->body && each.name > declaration->body &&
             each.name < token_after_group(declaration->body)))
            continue;
        item named = {.name = each.name};
        item_qualified_name(list, &named, each.written);
        FORMAT(each.full, "%s%s", list->scopes.items[declaration->scope], each.written);
        FORMAT(each.key, "%" PRIx64 " %s", unit, each.full);
        each.is_defined =
            !item_is_marked(declaration, "extern") || token_is_any(declaration->head_end, "= {");
        if (item_is_marked(declaration, "__managed__"))
            register_managed(file, &each, is_device_pass, unit);
        else if (each.is_defined)
            register_plain(file, &each, is_device_pass);
    }
    return WW_OK;
}
