/* Linking device code into modules, and putting those into the host's objects. */
#include "program/build/module.h"

#include "backend/cpu/compile/compile.h"
#include "backend/cpu/function.h"
#include "base/elf_image.h"
#include "program/build/kernel_needs.h"
#include "source/file_names.h"

#include <elf.h>
#include <inttypes.h>
#include <library_sources/embedded.h>

#define RELOCATABLE_MARK "warpwatch device object, form 1"

static const size_t input_limit_bytes = (size_t)1 << 32;

/* Comes before relocatable device code, wherever an object or an archive has it. */
typedef struct relocatable_header {
    char mark[sizeof RELOCATABLE_MARK];
    uint64_t size_bytes;
    uint64_t unit;
    uint64_t is_checked;
    uint64_t is_lock_step;
} relocatable_header;

static ww_status write_scratch(const char *stem, const char *suffix, byte_span contents,
                               char path[PATH_MAX])
{
    string_format(path, PATH_MAX, "%s%s", stem, suffix);
    return file_write(path, &contents, 1);
}

/* The linker's own script keeps what constructors reach, even where ours discards their list. Only
 * the prelude's, which have priority 101, are to run. */
static ww_status write_without_constructors(const char *stem, const text *object,
                                            char path[PATH_MAX])
{
    text copy = {0};
    text_append(&copy, object->data, object->size);
    WW_TRY(text_status(&copy));
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)copy.data;
    Elf64_Shdr *sections = (Elf64_Shdr *)(copy.data + header->e_shoff);
    for (Elf64_Shdr *each = sections; each < sections + header->e_shnum; each++) {
        const Elf64_Shdr *list = each->sh_type == SHT_RELA ? &sections[each->sh_info] : each;
        const char *name = copy.data + sections[header->e_shstrndx].sh_offset + list->sh_name;
        if ((list->sh_type == SHT_INIT_ARRAY || list->sh_type == SHT_FINI_ARRAY) &&
            !string_equal(name, ".init_array.00101") && !string_equal(name, ".init_array.101"))
            each->sh_size = 0;
    }
    ww_status status = write_scratch(stem, ".device.o", text_span(&copy), path);
    text_free(&copy);
    return status;
}

static ww_status write_work_counter(const char *stem, char path[PATH_MAX])
{
    const byte_span parts[] = {string_span(embedded_module_work),
                               string_span(embedded_work_counter)};
    string_format(path, PATH_MAX, "%s.work.cpp", stem);
    return file_write(path, parts, COUNT_OF(parts));
}

ww_status module_link(const build_settings *settings, const device_object *object, const char *stem,
                      text *module)
{
    char input[PATH_MAX];
    char script[PATH_MAX];
    char output[PATH_MAX];
    WW_TRY(write_without_constructors(stem, &object->bytes, input));
    WW_TRY(write_scratch(stem, ".ld", string_span(embedded_module_layout), script));
    FORMAT(output, "%s.so", stem);
    char counter[PATH_MAX];
    if (settings->counts_work)
        WW_TRY(write_work_counter(stem, counter));
    string_list arguments = {0};
    string_list_add(&arguments, "%s", settings->compiler.path);
    cpu_add_options(&settings->compiler, &(compile_request){.is_checked = settings->is_checked},
                    object->is_lock_step, &arguments);
    string_list_extend(&arguments, (const char *[]){input, "-T", script, "-o", output, NULL});
    if (settings->counts_work)
        string_list_extend(&arguments, (const char *[]){counter, "-O2", "-fno-sanitize=all",
                                                        "-fno-sanitize-coverage=trace-pc", NULL});
    host_compiler_add(&arguments, "-shared -nostdlib -Wl,--gc-sections,-z,defs,--as-needed "
                                  "-lstdc++ -lm -lc -lgcc_s -lgcc");
    ww_status status = run_tool(&arguments, "the device code", "link", NULL);
    string_list_free(&arguments);
    return status == WW_OK ? file_read(output, input_limit_bytes, module) : status;
}

/* Writes the bytes, and the start of the assembler's file that includes them at `1:`. */
static ww_status include_bytes(const byte_span *parts, size_t part_count, const char *stem,
                               text *assembly)
{
    char path[PATH_MAX];
    FORMAT(path, "%s.bin", stem);
    text_add(assembly, ".section .note.GNU-stack,\"\",%progbits\n.section .rodata\n.balign 16\n"
                       "1: .incbin ");
    text_add_literal(assembly, path);
    text_add(assembly, "\n");
    return file_write(path, parts, part_count);
}

static ww_status add_assembly(text *assembly, const char *stem, string_list *inputs)
{
    const char *path = string_list_add(inputs, "%s.s", stem);
    ww_status status = path ? file_write_text(path, assembly) : FAIL_MEMORY();
    text_free(assembly);
    return status;
}

/* The symbols are weak, as a file's code may be in several device links. */
ww_status module_embed(const build_settings *settings, const text *module, const uint64_t *units,
                       size_t unit_count, const char *stem, string_list *inputs)
{
    text assembly = {0};
    byte_span bytes = text_span(module);
    ww_status status = include_bytes(&bytes, 1, stem, &assembly);
    text_add(&assembly, ".section .data.rel.ro,\"aw\"\n.balign 8\n");
    for (size_t i = 0; i < unit_count; i++) {
        char name[64];
        FORMAT(name, IMAGE_SYMBOL_FORMAT, units[i]);
        text_printf(&assembly, ".weak %s\n.hidden %s\n%s:\n", name, name, name);
    }
    text_printf(&assembly, ".quad 1b, %zu, %d\n", module->size, settings->is_checked);
    ww_status added = add_assembly(&assembly, stem, inputs);
    return status == WW_OK ? added : status;
}

ww_status module_embed_relocatable(const build_settings *settings, const device_object *object,
                                   const char *stem, string_list *inputs)
{
    relocatable_header header = {RELOCATABLE_MARK, object->bytes.size, object->unit,
                                 settings->is_checked, object->is_lock_step};
    const byte_span parts[] = {{&header, sizeof header}, text_span(&object->bytes)};
    text assembly = {0};
    ww_status status = include_bytes(parts, COUNT_OF(parts), stem, &assembly);
    ww_status added = add_assembly(&assembly, stem, inputs);
    return status == WW_OK ? added : status;
}

typedef struct gathering {
    const char *stem;
    string_list objects;
    LIST(uint64_t) units;
    size_t checked_count;
    bool is_lock_step;
    text checked_code; /* of all the files */
} gathering;

static ww_status take_object(gathering *found, const relocatable_header *header, const char *bytes)
{
    FOR_EACH (const uint64_t, unit, found->units)
        if (*unit == header->unit)
            return WW_OK;
    const char *path =
        string_list_add(&found->objects, "%s.%zu.o", found->stem, found->units.count);
    WW_TRY(LIST_PUSH(&found->units, header->unit));
    byte_span code;
    if (elf_find_data((byte_span){bytes, header->size_bytes}, CPU_CHECKED_CODE_NAME, &code) &&
        code.size > 0)
        text_append(&found->checked_code, code.data, code.size - 1);
    found->checked_count += header->is_checked != 0;
    found->is_lock_step |= header->is_lock_step != 0;
    return path ? file_write(path, &(byte_span){bytes, header->size_bytes}, 1) : FAIL_MEMORY();
}

static ww_status gather(gathering *found, const char *path)
{
    text file = {0};
    ww_status status = file_read(path, input_limit_bytes, &file);
    const char *end = text_string(&file) + file.size;
    relocatable_header header;
    for (const char *rest = text_string(&file); status == WW_OK; rest += header.size_bytes) {
        rest = memmem(rest, (size_t)(end - rest), RELOCATABLE_MARK, sizeof RELOCATABLE_MARK);
        if (!rest || (size_t)(end - rest) < sizeof header)
            break;
        memcpy(&header, rest, sizeof header);
        rest += sizeof header;
        if (header.size_bytes > (size_t)(end - rest))
            break;
        status = take_object(found, &header, rest);
    }
    text_free(&file);
    return status;
}

/* Each has the prelude's hooks, and the first are taken. */
ww_status module_join(const build_settings *settings, const char *const *objects, const char *stem,
                      text *joined)
{
    char output[PATH_MAX];
    FORMAT(output, "%s.joined.o", stem);
    string_list arguments = {0};
    string_list_extend(&arguments, (const char *[]){settings->compiler.path, "-o", output, NULL});
    host_compiler_add(&arguments, "-r -nostdlib -Wl,-z,muldefs,--unique=.text.*,--unique=.bss.*,"
                                  "--unique=.tbss.*");
    string_list_extend(&arguments, objects);
    ww_status status = run_tool(&arguments, "the device code", "link", NULL);
    string_list_free(&arguments);
    return status == WW_OK ? file_read(output, input_limit_bytes, joined) : status;
}

/* The checker reads one text for all files. It also needs the shared arrays to keep their
 * alignments, and the linker raises that of the first thread-local section: so that is a spare. */
static ww_status add_checked_start(const gathering *found, string_list *objects)
{
    char stem[PATH_MAX];
    FORMAT(stem, "%s.checked", found->stem);
    text assembly = {0};
    byte_span code = {text_string(&found->checked_code), found->checked_code.size + 1};
    ww_status status = include_bytes(&code, 1, stem, &assembly);
    const char *name = CPU_CHECKED_CODE_NAME;
    text_printf(&assembly, ".globl %s\n.set %s, 1b\n.type %s, %%object\n.size %s, %zu\n", name,
                name, name, name, code.size);
    text_add(&assembly, ".section .tdata,\"awT\",%progbits\n.byte 0\n");
    ww_status added = add_assembly(&assembly, stem, objects);
    return status == WW_OK ? added : status;
}

static ww_status link_gathered(const build_settings *settings, const gathering *found,
                               string_list *inputs)
{
    build_settings own = *settings;
    own.is_checked = found->checked_count > 0;
    if (own.is_checked && found->checked_count < found->units.count)
        return FAIL(WW_ERROR_ARGUMENT, "only some of the files with -rdc were compiled with "
                                       "--check\n  compile them all in one way");
    device_object joined = {.is_lock_step = found->is_lock_step};
    text module = {0};
    bool lacks_definition;
    string_list objects = {0};
    ww_status status = own.is_checked ? add_checked_start(found, &objects) : WW_OK;
    string_list_extend(&objects, string_list_view(&found->objects));
    if (status == WW_OK)
        status = module_join(&own, string_list_view(&objects), found->stem, &joined.bytes);
    string_list_free(&objects);
    if (status == WW_OK)
        status = settle_kernel_needs(&joined.bytes, NULL, true, &lacks_definition);
    if (status == WW_OK)
        status = module_link(&own, &joined, found->stem, &module);
    if (status == WW_OK)
        status = module_embed(&own, &module, found->units.items, found->units.count, found->stem,
                              inputs);
    text_free(&joined.bytes);
    text_free(&module);
    return status;
}

ww_status module_link_relocatable(const build_settings *settings, const string_list *files,
                                  const char *stem, string_list *inputs)
{
    gathering found = {.stem = stem};
    ww_status status = WW_OK;
    for (size_t i = 0; status == WW_OK && i < files->count; i++)
        status = gather(&found, files->items[i]);
    if (status == WW_OK && found.units.count > 0)
        status = link_gathered(settings, &found, inputs);
    string_list_free(&found.objects);
    free(found.units.items);
    text_free(&found.checked_code);
    return status;
}
