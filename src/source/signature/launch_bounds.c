/* The largest block that a kernel's __launch_bounds__ allow. Each declaration of the kernel gets a
 * function, in its namespace and with its template parameters, that returns the limit. */
#include "source/signature/launch_bounds.h"

#include "base/elf_image.h"
#include "source/slice/kernels.h"

#include <embedded.h>
#include <string.h>

#define LIMIT_SYMBOL "ww_block_limit_v1"

/* The parentheses of the bounds, with what they hold. Empty if the declaration has none. */
static token_range find_bounds(const item *declaration)
{
    const token *end = declaration->body ? declaration->body : declaration->end;
    for (const token *word = declaration->first; word < end; word++)
        if (token_is_any(word, "__launch_bounds__ launch_bounds") && token_is(word + 1, "(") &&
            word != declaration->name)
            return (token_range){word + 1, token_after_group(word + 1)};
    return (token_range){0};
}

static bool declares_kernel(const source_slice *slice, const item *declaration)
{
    return declaration->first->is_kept && slice_item_is_entry(slice, declaration);
}

static bool has_bounds(const source_slice *slice)
{
    FOR_EACH (const item, declaration, slice->items.items)
        if (declares_kernel(slice, declaration) && find_bounds(declaration).first)
            return true;
    return false;
}

static void write_body(token_range bounds, text *code)
{
    text_add(code, " { return ww::block_limit");
    if (bounds.first)
        tokens_spell(bounds, code);
    else
        text_add(code, "()");
    text_add(code, "; }\n");
}

/* A specialisation may leave its arguments to be deduced, so it is known by its address. */
static void write_specialisation(const item *declaration, token_range bounds, text *code)
{
    text_add(code, "__device__ constexpr int ww_own_limit(ww::instance<void (*)");
    const token *open = declaration->parameters;
    tokens_spell((token_range){open, token_after_group(open)}, code);
    text_add(code, ", &");
    tokens_spell((token_range){declaration->name, open}, code);
    text_add(code, " >, int)");
    write_body(bounds, code);
}

static void write_head(const item *declaration, text *code)
{
    const token *open = item_template_opening(declaration);
    if (open)
        tokens_spell((token_range){declaration->first, token_after_group(open)}, code);
    text_add(code, " __device__ constexpr int ww_limit()");
}

static void write_limit_functions(const source_slice *slice, text *code)
{
    bool is_defined = false;
    text_add(code, "template <class Instance> __device__ constexpr int ww_own_limit(Instance, int "
                   "inherited) { return inherited; }\n");
    FOR_EACH (const item, declaration, slice->items.items) {
        if (!declares_kernel(slice, declaration))
            continue;
        token_range bounds = find_bounds(declaration);
        const token *open = item_template_opening(declaration);
        if (open && token_is(open + 1, ">")) {
            if (bounds.first)
                write_specialisation(declaration, bounds, code);
            continue;
        }
        write_head(declaration, code);
        if (is_defined || !(bounds.first || declaration->body)) {
            text_add(code, ";\n");
            continue;
        }
        write_body(bounds, code);
        is_defined = true;
    }
    /* Only specialisations of it have a body. */
    if (!is_defined) {
        write_head(slice->entry->primary ? slice->entry->primary : slice->entry, code);
        write_body((token_range){0}, code);
    }
}

void launch_bounds_write(const source_slice *slice, text *code)
{
    /* Which of its declarations count is unknown while the directives are still in a source. */
    if (slice->is_as_is || !has_bounds(slice))
        return;
    const char *arguments = slice->name + strcspn(slice->name, "<");
    text_add(code, embedded_launch_bounds);
    size_t depth = 0;
    const char *name = slice->name;
    for (const char *end; (end = strstr(name, "::")) && end < arguments; name = end + 2, depth++)
        text_printf(code, "namespace %.*s {\n", (int)(end - name), name);
    write_limit_functions(slice, code);
    for (; depth > 0; depth--)
        text_add(code, "}\n");

    int scope_length = (int)(name - slice->name);
    text_printf(code,
                "extern \"C\" { WW_TABLE int " LIMIT_SYMBOL " = ::%.*sww_own_limit("
                "ww::instance<ww_entry_type, &::%s >(), ::%.*sww_limit%s()); }\n",
                scope_length, slice->name, slice->name, scope_length, slice->name, arguments);
}

int launch_bounds_read(byte_span image)
{
    byte_span data;
    int threads = 0;
    if (elf_find_data(image, LIMIT_SYMBOL, &data) && data.size == sizeof threads)
        memcpy(&threads, data.data, sizeof threads);
    return threads > 0 ? threads : 0;
}
