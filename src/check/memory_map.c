/* Where a checked kernel's memory lies. */
#include "check/memory_map.h"

#include "base/demangle.h"
#include "base/elf_image.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Any 32-bit index of 16-byte elements stays within an array's own part. */
enum { WIDEST_SPACING_BITS = 38, MARGIN_BYTES = 1 << 20 };

static bool place_array(const job_buffer *buffer, int inputs, uintptr_t middle, region *array)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t lead_bytes = buffer->offset_bytes % page_bytes;
    size_t mapped_bytes = round_up(lead_bytes + buffer_bytes(buffer), page_bytes);
    *array = (region){"", SPACE_GLOBAL, middle + lead_bytes, buffer_bytes(buffer),
                      buffer_item_bytes(buffer)};
    FORMAT(array->name, "%s", buffer->name);
    char *pages = (char *)middle; /* NOLINT(performance-no-int-to-ptr) */
    int access = PROT_READ | PROT_WRITE;
    return mprotect(pages - MARGIN_BYTES, mapped_bytes + 2 * MARGIN_BYTES, access) == 0 &&
           (buffer_bytes(buffer) == 0 ||
            mmap(pages, mapped_bytes, access, MAP_PRIVATE | MAP_FIXED, inputs,
                 (off_t)(buffer->offset_bytes - lead_bytes)) != MAP_FAILED);
}

ww_status global_memory_create(const job_layout *layout, int inputs, global_memory *memory)
{
    size_t least_bytes = 2 * (layout->snapshot_bytes + 2 * MARGIN_BYTES);
    void *reserved = MAP_FAILED;
    memory->count = layout->buffer_count;
    memory->spacing_bits = WIDEST_SPACING_BITS + 1;
    while (reserved == MAP_FAILED && (size_t)1 << --memory->spacing_bits >= least_bytes)
        reserved = mmap(NULL, larger(memory->count, 1) << memory->spacing_bits, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    memory->start = (uintptr_t)reserved;
    bool is_placed = reserved != MAP_FAILED;
    for (size_t i = 0; is_placed && i < memory->count; i++)
        is_placed = place_array(&layout->buffers[i], inputs,
                                memory->start + ((2 * i + 1) << (memory->spacing_bits - 1)),
                                &memory->arrays[i]);
    return is_placed ? WW_OK : FAIL(WW_ERROR_MEMORY, "too little memory to check the arrays");
}

bool global_memory_open(uintptr_t address, size_t size_bytes)
{
    enum { MOST_OPENINGS = 1 << 14 };
    static _Atomic unsigned openings;
    size_t lead_bytes = address % (size_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)(address - lead_bytes); /* NOLINT(performance-no-int-to-ptr) */
    return openings < MOST_OPENINGS && ++openings && size_bytes < HARMLESS_BYTES &&
           mprotect(page, lead_bytes + size_bytes, PROT_READ | PROT_WRITE) == 0;
}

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

static ww_status add_shared(const elf_symbol *symbol, module_memory *memory)
{
    memory->thread_bytes = larger(memory->thread_bytes, symbol->value + symbol->size_bytes);
    if (string_equal(symbol->name, "ww_after"))
        memory->arrays_bytes = symbol->value + symbol->size_bytes;
    region array = {"", SPACE_STATIC_SHARED, symbol->value, symbol->size_bytes, 0};
    name_region(symbol->name, &array);
    if (string_starts(array.name, CPU_ITEM_PREFIX))
        result_set(memory->item_sizes, array.name + strlen(CPU_ITEM_PREFIX),
                   json_integer((json_int_t)array.size_bytes));
    if (symbol->value % CPU_APART_BYTES != 0 || string_starts(array.name, "ww_"))
        return WW_OK;
    if (string_starts(symbol->name, "_ZN2ww"))
        array.space = SPACE_DYNAMIC_SHARED;
    return LIST_PUSH(&memory->shared, array);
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
        memory->uses_heap |= string_starts(symbol.name, "malloc");
    }
    return WW_OK;
}

static ww_status add_variables(const cpu_function *function, module_memory *memory)
{
    const kernel_signature *signature = function->signature;
    for (size_t i = 0; i < signature->variable_count; i++) {
        const parameter *value = &signature->variables[i].value;
        void *address;
        WW_TRY(cpu_find_variable(NULL, (void *)function, signature->variables[i].symbol, &address));
        region array = {"", SPACE_VARIABLE, (uintptr_t)address, value->size_bytes,
                        value->type == WW_TYPE_BYTES ? 0 : element_info(value->type)->size_bytes};
        FORMAT(array.name, "%s", value->name);
        WW_TRY(LIST_PUSH(&memory->variables, array));
    }
    memory->global_variable_count = memory->variables.count;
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
            strstr(symbol.name, "N2ww") || memory->variables.count == MOST_CHECKED_VARIABLES)
            continue;
        region array = {"", SPACE_VARIABLE, memory->image_start + symbol.value, symbol.size_bytes,
                        0};
        name_region(symbol.name, &array);
        array.name[strcspn(array.name, "<")] = '\0';
        const region *known = region_nearest(&memory->variables, array.start);
        if (span_has_word(code, array.name) && !(known && region_distance(known, array.start) == 0))
            WW_TRY(LIST_PUSH(&memory->variables, array));
    }
    return WW_OK;
}

ww_status module_memory_read(const cpu_function *function, byte_span image, module_memory *memory)
{
    *memory = (module_memory){.item_sizes = json_object()};
    struct link_map *loaded = NULL;
    void *finder = dlsym(function->library, "ww_find_shared");
    if (!finder || dlinfo(function->library, RTLD_DI_LINKMAP, &loaded) != 0)
        return FAIL(WW_ERROR_COMPILE, "the kernel was not built for the checker");
    memcpy(&memory->find_shared, &finder, sizeof finder);
    memory->image_start = loaded->l_addr;
    WW_TRY(read_symbols(image, memory));

    const char *dynamic_name = dlsym(function->library, CPU_DYNAMIC_SHARED_NAME);
    memory->arrays_bytes -= memory->lead_bytes;
    memory->thread_bytes -= memory->lead_bytes;
    size_t kept = 0;
    for (size_t i = 0; i < memory->shared.count; i++) {
        region array = memory->shared.items[i];
        array.start -= memory->lead_bytes;
        bool is_dynamic = array.space == SPACE_DYNAMIC_SHARED;
        if (is_dynamic && dynamic_name)
            FORMAT(array.name, "%s", dynamic_name);
        array.item_bytes =
            (size_t)json_integer_value(json_object_get(memory->item_sizes, array.name));
        if (array.start < memory->arrays_bytes && (dynamic_name || !is_dynamic))
            memory->shared.items[kept++] = array;
    }
    memory->shared.count = kept;
    WW_TRY(add_variables(function, memory));
    return add_other_variables(image, memory);
}

size_t region_distance(const region *array, uintptr_t address)
{
    intptr_t offset = (intptr_t)(address - array->start);
    if (offset < 0)
        return (size_t)-offset;
    return (size_t)offset < array->size_bytes ? 0 : (size_t)offset - array->size_bytes + 1;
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
