/* Loading a program's modules into the device process, and finding their kernels and variables. */
#include "program/device/modules.h"

#include "backend/cpu/undefined.h"
#include "base/elf_image.h"
#include "base/list.h"
#include "program/arena.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

static LIST(device_module *) modules;
static LIST(device_kernel *) kernels;

static bool store(const device_module *module, uintptr_t offset, size_t size_bytes)
{
    off_t place = (off_t)(module->storage - ARENA_ADDRESS + offset);
    return pwrite(arena_descriptor(), pointer_of_address(module->base + offset), size_bytes,
                  place) == (ssize_t)size_bytes;
}

static bool is_zero(const char *bytes, size_t size_bytes)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size_bytes - 1) == 0;
}

/* The pages keep their addresses and contents, and become the arena's, which the program has too.
 */
static bool share_segment(const device_module *module, const Elf64_Phdr *segment)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    uintptr_t start = segment->p_vaddr / page_bytes * page_bytes;
    uintptr_t end = round_up(segment->p_vaddr + segment->p_memsz, page_bytes);
    for (uintptr_t page = start; page < end; page += page_bytes)
        if (!is_zero(pointer_of_address(module->base + page), page_bytes) &&
            !store(module, page, page_bytes))
            return false;
    return mmap(pointer_of_address(module->base + start), end - start, PROT_READ | PROT_WRITE,
                MAP_SHARED | MAP_FIXED, arena_descriptor(),
                (off_t)(module->storage - ARENA_ADDRESS + start)) != MAP_FAILED;
}

/* NULL past the last. */
static const Elf64_Phdr *segment_of(const device_module *module, size_t index)
{
    const Elf64_Ehdr *header = module->image.data;
    const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);
    return index < header->e_phnum ? &segments[index] : NULL;
}

static bool is_writable(const Elf64_Phdr *segment)
{
    return segment->p_type == PT_LOAD && (segment->p_flags & PF_W);
}

static ww_status open_library(device_module *module)
{
    /* It stays open: the loader tells libraries apart by their path. */
    int descriptor;
    WW_TRY(memory_file_create(module->image, &descriptor));
    char path[64];
    FORMAT(path, "/proc/self/fd/%d", descriptor);
    module->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    module->contents = module->library ? dlsym(module->library, MODULE_CONTENTS_NAME) : NULL;
    struct link_map *map = NULL;
    if (!module->contents || dlinfo(module->library, RTLD_DI_LINKMAP, (void *)&map) != 0)
        return FAIL(WW_ERROR_COMPILE, "cannot load the program's kernels: %s", dlerror());
    module->base = map->l_addr;

    static char *unused;
    module->undefined = dlsym(module->library, "ww_undefined");
    __typeof__(cpu_describe_undefined) **describe = dlsym(module->library, "ww_describe_undefined");
    if (describe)
        *describe = cpu_describe_undefined;
    else
        module->undefined = &unused;

    const Elf64_Phdr *segment;
    for (size_t i = 0; (segment = segment_of(module, i)); i++)
        if (is_writable(segment) && !share_segment(module, segment))
            return FAIL(WW_ERROR_MEMORY, "cannot hold the program's device variables: %s",
                        strerror(errno));
    return WW_OK;
}

ww_status modules_load(const load_message *asked, byte_span image, const device_module **loaded)
{
    device_module *module = malloc(sizeof *module + image.size);
    if (!module)
        return FAIL_MEMORY();
    *module = (device_module){.number = modules.count,
                              .image = {memcpy(module + 1, image.data, image.size), image.size},
                              .storage = asked->storage,
                              .is_checked = asked->is_checked};
    ww_status status = open_library(module);
    if (status == WW_OK)
        status = LIST_PUSH(&modules, module);
    if (status != WW_OK) {
        free(module);
        return status;
    }
    *loaded = module;
    return WW_OK;
}

static const char *symbol_of(const device_module *module, const module_kernel *record)
{
    elf_symbol_table table = elf_find_symbols(module->image);
    elf_symbol symbol;
    for (size_t i = 0; elf_read_symbol(&table, i, &symbol); i++)
        if (symbol.type == STT_FUNC && module->base + symbol.value == (uintptr_t)record->function)
            return symbol.name;
    return record->name;
}

const device_kernel *modules_find_kernel(uint64_t index, const char *key)
{
    const device_module *module = modules.items[index];
    const module_kernel *record = module->contents->kernels;
    while (record < module->contents->kernels_end && !string_equal(record->key(), key))
        record++;
    device_kernel *kernel = record < module->contents->kernels_end ? malloc(sizeof *kernel) : NULL;
    if (!kernel)
        return NULL;
    *kernel = (device_kernel){(uint32_t)kernels.count, module, record, symbol_of(module, record)};
    if (LIST_PUSH(&kernels, kernel) == WW_OK)
        return kernel;
    free(kernel);
    return NULL;
}

const device_kernel *modules_kernel(uint32_t index)
{
    return kernels.items[index];
}

static bool is_shared(const device_module *module, uintptr_t offset)
{
    const Elf64_Phdr *segment;
    for (size_t i = 0; (segment = segment_of(module, i)); i++)
        if (is_writable(segment) && offset - segment->p_vaddr < segment->p_memsz)
            return true;
    return false;
}

uintptr_t modules_share_variable(const find_message *asked, const char *key)
{
    const device_module *module = modules.items[asked->module];
    const module_variable *record = module->contents->variables;
    while (record < module->contents->variables_end && !string_equal(record->key, key))
        record++;
    if (record == module->contents->variables_end)
        return 0;
    if (asked->managed) {
        memcpy(record->address, &asked->managed, sizeof asked->managed);
        return asked->managed;
    }
    /* A const variable never changes, so a copy serves. */
    uintptr_t offset = (uintptr_t)record->address - module->base;
    if (!is_shared(module, offset) && !store(module, offset, record->size_bytes))
        return 0;
    return (uintptr_t)record->address;
}
