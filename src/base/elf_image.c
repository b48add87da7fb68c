/* Reading symbols from an ELF image in memory: a cubin or a host library. */
#include "base/elf_image.h"

#include <elf.h>
#include <string.h>

/* The bit of st_other that marks a kernel in a cubin. */
enum { CUDA_ENTRY_FLAG = 0x10 };

static bool cut(byte_span whole, size_t offset, size_t size, byte_span *part)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *part = (byte_span){(const char *)whole.data + offset, size};
    return true;
}

static bool copy_out(byte_span whole, size_t offset, void *target, size_t size)
{
    byte_span part;
    if (!cut(whole, offset, size, &part))
        return false;
    memcpy(target, part.data, size);
    return true;
}

static bool read_header(byte_span image, Elf64_Ehdr *header)
{
    return copy_out(image, 0, header, sizeof *header) &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64;
}

static bool read_section(byte_span image, size_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    return read_header(image, &header) && index < header.e_shnum &&
           copy_out(image, header.e_shoff + index * sizeof *section, section, sizeof *section);
}

bool elf_is_whole(byte_span image)
{
    Elf64_Ehdr header;
    byte_span part;
    if (!read_header(image, &header) ||
        !cut(image, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr), &part))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        if (!read_section(image, i, &section))
            return false;
        if (section.sh_type == SHT_PROGBITS &&
            !cut(image, section.sh_offset, section.sh_size, &part))
            return false;
    }
    return true;
}

elf_symbol_table elf_find_symbols(byte_span image)
{
    Elf64_Shdr section;
    for (size_t i = 0; read_section(image, i, &section); i++) {
        Elf64_Shdr names;
        elf_symbol_table table;
        if (section.sh_type == SHT_SYMTAB && read_section(image, section.sh_link, &names) &&
            cut(image, section.sh_offset, section.sh_size, &table.symbols) &&
            cut(image, names.sh_offset, names.sh_size, &table.names))
            return table;
    }
    return (elf_symbol_table){{0}, {0}};
}

static bool read_symbol(const elf_symbol_table *table, size_t index, Elf64_Sym *symbol,
                        const char **name)
{
    if (!copy_out(table->symbols, index * sizeof *symbol, symbol, sizeof *symbol) ||
        symbol->st_name >= table->names.size)
        return false;
    *name = (const char *)table->names.data + symbol->st_name;
    return memchr(*name, '\0', table->names.size - symbol->st_name) != NULL;
}

bool elf_find_data(byte_span image, const char *name, byte_span *data)
{
    elf_symbol_table table = elf_find_symbols(image);
    Elf64_Sym symbol;
    const char *symbol_name;
    for (size_t i = 0; read_symbol(&table, i, &symbol, &symbol_name); i++) {
        Elf64_Shdr section;
        if (string_equal(symbol_name, name) && read_section(image, symbol.st_shndx, &section))
            return section.sh_type != SHT_NOBITS &&
                   cut(image, section.sh_offset + symbol.st_value - section.sh_addr, symbol.st_size,
                       data);
    }
    return false;
}

bool elf_find_section(byte_span image, const char *name, byte_span *data)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    byte_span names;
    if (!read_header(image, &header) || !read_section(image, header.e_shstrndx, &section) ||
        !cut(image, section.sh_offset, section.sh_size, &names))
        return false;
    for (size_t i = 0; read_section(image, i, &section); i++) {
        byte_span found;
        if (cut(names, section.sh_name, strlen(name) + 1, &found) &&
            memcmp(found.data, name, found.size) == 0)
            return cut(image, section.sh_offset,
                       section.sh_type == SHT_NOBITS ? 0 : section.sh_size, data);
    }
    return false;
}

bool elf_read_symbol(const elf_symbol_table *table, size_t index, elf_symbol *symbol)
{
    Elf64_Sym entry;
    const char *name;
    if (!read_symbol(table, index, &entry, &name))
        return false;
    *symbol = (elf_symbol){name,           entry.st_value,
                           entry.st_size,  ELF64_ST_TYPE(entry.st_info),
                           entry.st_other, entry.st_shndx != SHN_UNDEF};
    return true;
}

void elf_list_kernels(byte_span image, string_list *symbols)
{
    elf_symbol_table table = elf_find_symbols(image);
    Elf64_Sym symbol;
    const char *name;
    for (size_t i = 0; read_symbol(&table, i, &symbol, &name); i++)
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & CUDA_ENTRY_FLAG))
            string_list_add(symbols, "%s", name);
}
