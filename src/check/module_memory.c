/* Reading a checked image's symbols. */
#include "check/module_memory.h"

#include "backend/cpu/function.h"
#include "base/demangle.h"
#include "base/elf_image.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <string.h>

/* `tile` for the variable of that name in any function. */
static void name_region(const char *symbol, region *array)
{
    text declaration = {0};
    const char *name =
        demangle_declaration(symbol, &declaration) ? text_string(&declaration) : symbol;
    const char *colon = strrchr(name, ':');
    FORMAT(array->name, "%s", colon ? colon + 1 : name);
    text_free(&declaration);
}

/* Kernels may each have a `tile`, of different types. So the size of its elements is kept under its
 * whole declaration as well as under its name. */
static void item_key_of(const char *symbol, text *key)
{
    text declaration = {0};
    const char *whole =
        demangle_declaration(symbol, &declaration) ? text_string(&declaration) : symbol;
    const char *prefix = strstr(whole, CPU_ITEM_PREFIX);
    if (prefix)
        text_append(key, whole, (size_t)(prefix - whole));
    text_add(key, prefix ? prefix + strlen(CPU_ITEM_PREFIX) : whole);
    text_free(&declaration);
}

static void read_item_sizes(byte_span image, module_memory *memory)
{
    elf_symbol_table table = elf_find_symbols(image);
    elf_symbol symbol;
    for (size_t i = 0; elf_read_symbol(&table, i, &symbol); i++) {
        if (symbol.type != STT_TLS || !strstr(symbol.name, CPU_ITEM_PREFIX))
            continue;
        text key = {0};
        item_key_of(symbol.name, &key);
        const char *colon = strrchr(text_string(&key), ':');
        result_set(memory->item_sizes, text_string(&key),
                   json_integer((json_int_t)symbol.size_bytes));
        if (colon)
            result_set(memory->item_sizes, colon + 1, json_integer((json_int_t)symbol.size_bytes));
        text_free(&key);
    }
}

static size_t item_bytes_of(const module_memory *memory, const char *key)
{
    return (size_t)json_integer_value(json_object_get(memory->item_sizes, key));
}

static ww_status add_shared(const elf_symbol *symbol, module_memory *memory)
{
    memory->thread_bytes = larger(memory->thread_bytes, symbol->value + symbol->size_bytes);
    if (string_equal(symbol->name, "ww_after"))
        memory->arrays_bytes = symbol->value + symbol->size_bytes;
    region array = {
        .space = SPACE_STATIC_SHARED, .start = symbol->value, .size_bytes = symbol->size_bytes};
    name_region(symbol->name, &array);
    if (symbol->value % CPU_APART_BYTES != 0 || string_starts(array.name, "ww_"))
        return WW_OK;
    if (string_starts(symbol->name, "_ZN2ww"))
        array.space = SPACE_DYNAMIC_SHARED;
    text key = {0};
    item_key_of(symbol->name, &key);
    array.item_bytes = item_bytes_of(memory, text_string(&key));
    text_free(&key);
    return LIST_PUSH(&memory->shared, array);
}

/* The last two are `new` and `new[]`, which a program's kernels take from C++'s library.
 * Longer names are placement forms. */
static bool is_allocator(const char *symbol)
{
    return string_starts(symbol, "malloc") || string_starts(symbol, "calloc") ||
           ((string_starts(symbol, "_Znwm") || string_starts(symbol, "_Znam")) &&
            (symbol[5] == '\0' || symbol[5] == '@'));
}

static ww_status read_symbols(byte_span image, module_memory *memory)
{
    elf_symbol_table table = elf_find_symbols(image);
    elf_symbol symbol;
    for (size_t i = 0; elf_read_symbol(&table, i, &symbol); i++) {
        if (symbol.type == STT_TLS)
            WW_TRY(add_shared(&symbol, memory));
        else if (symbol.is_defined)
            memory->image_bytes = larger(memory->image_bytes, symbol.value + symbol.size_bytes);
        if (symbol.type == STT_OBJECT && symbol.is_defined &&
            !string_starts(symbol.name, "ww_after"))
            WW_TRY(
                LIST_PUSH(&memory->objects, ((region){.start = memory->image_start + symbol.value,
                                                      .size_bytes = symbol.size_bytes})));
        if (string_equal(symbol.name, "ww_before"))
            memory->lead_bytes = symbol.value;
        memory->uses_textures |= string_equal(symbol.name, CPU_TEXTURE_MARK);
        memory->uses_heap |= is_allocator(symbol.name);
    }
    return WW_OK;
}

/* Those that a job cannot name. They are told from the prelude's by a name in the kernel's text. */
static ww_status add_other_variables(byte_span image, module_memory *memory)
{
    byte_span code = {0};
    elf_find_data(image, CPU_CHECKED_CODE_NAME, &code);
    elf_symbol_table table = elf_find_symbols(image);
    elf_symbol symbol;
    for (size_t i = 0; elf_read_symbol(&table, i, &symbol); i++) {
        if (symbol.type != STT_OBJECT || !symbol.is_defined || !string_starts(symbol.name, "_Z") ||
            strstr(symbol.name, "N2ww"))
            continue;
        region array = {.space = SPACE_VARIABLE,
                        .start = memory->image_start + symbol.value,
                        .size_bytes = symbol.size_bytes};
        name_region(symbol.name, &array);
        array.name[strcspn(array.name, "<")] = '\0';
        const region *known = region_nearest(&memory->variables, array.start);
        if (span_has_word(code, array.name) && !(known && region_distance(known, array.start) == 0))
            WW_TRY(LIST_PUSH(&memory->variables, array));
    }
    return WW_OK;
}

/* Counts them from the start of the arrays, and leaves out what lies elsewhere. */
static void place_shared(module_memory *memory, bool has_dynamic)
{
    memory->arrays_bytes -= memory->lead_bytes;
    memory->thread_bytes -= memory->lead_bytes;
    size_t kept = 0;
    for (size_t i = 0; i < memory->shared.count; i++) {
        region array = memory->shared.items[i];
        array.start -= memory->lead_bytes;
        if (array.start < memory->arrays_bytes &&
            (has_dynamic || array.space != SPACE_DYNAMIC_SHARED))
            memory->shared.items[kept++] = array;
    }
    memory->shared.count = kept;
}

static ww_status read_text(byte_span image, module_memory *memory)
{
    WW_TRY(kernel_text_read(image, &memory->text));
    const token *first = memory->text.code.items;
    const token *end = first + memory->text.code.count;
    memory->has_comparing_atomics = tokens_contain(first, end, "atomicCAS*");
    memory->watches_locals = tokens_contain(first, end, "declare");
    return WW_OK;
}

ww_status module_memory_read(void *library, byte_span image, module_memory *memory)
{
    struct link_map *loaded = NULL;
    void *finder = dlsym(library, "ww_find_shared");
    if (!finder || dlinfo(library, RTLD_DI_LINKMAP, &loaded) != 0)
        return FAIL(WW_ERROR_COMPILE, "the kernel was not built for the checker");
    memcpy(&memory->find_shared, &finder, sizeof finder);
    memory->image_start = loaded->l_addr;
    memory->item_sizes = json_object();
    memory->global_variable_count = memory->variables.count;
    read_item_sizes(image, memory);
    WW_TRY(read_symbols(image, memory));
    WW_TRY(read_text(image, memory));

    const char *dynamic_name = dlsym(library, CPU_DYNAMIC_SHARED_NAME);
    const token *word = memory->text.code.items + 1;
    while (word->kind != TOKEN_END && !token_is(word, "dynamic_shared"))
        word++;
    place_shared(memory, dynamic_name || word->kind != TOKEN_END);
    module_memory_set_dynamic(memory, dynamic_name, 0);
    WW_TRY(add_other_variables(image, memory));
    memory->histories = calloc(memory->variables.count + 1, sizeof *memory->histories);
    if (!memory->histories)
        return FAIL_MEMORY();
    for (size_t i = 0; i < memory->variables.count; i++)
        memory->histories[i].size_bytes = memory->variables.items[i].size_bytes;
    return WW_OK;
}

void module_memory_set_dynamic(module_memory *memory, const char *name, size_t size_bytes)
{
    FOR_EACH (region, array, memory->shared) {
        if (array->space != SPACE_DYNAMIC_SHARED)
            continue;
        array->size_bytes = size_bytes;
        if (!name)
            continue;
        FORMAT(array->name, "%s", name);
        array->item_bytes = item_bytes_of(memory, name);
    }
}

const region *region_nearest(const region_list *regions, uintptr_t address)
{
    const region *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; least > 0 && i < regions->count; i++) {
        size_t distance = region_distance(&regions->items[i], address);
        if (distance < least) {
            least = distance;
            nearest = &regions->items[i];
        }
    }
    return nearest;
}
