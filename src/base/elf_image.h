/* Reading symbols from an ELF image in memory: a cubin or a host library. */
#pragma once

#include "base/file.h"

#include <stdint.h>

/* Whether `image` is 64-bit ELF with all of its sections present. */
bool elf_is_whole(byte_span image);

/* The initial bytes of a variable, inside `image`. */
bool elf_find_data(byte_span image, const char *name, byte_span *data);

/* The bytes of a section; none for one that is all zeros and not stored. */
bool elf_find_section(byte_span image, const char *name, byte_span *data);

typedef struct elf_symbol {
    const char *name;
    uint64_t value;
    uint64_t size_bytes;
    unsigned type;  /* an STT_ value */
    unsigned flags; /* its st_other */
    bool is_defined;
} elf_symbol;

typedef struct elf_symbol_table {
    byte_span symbols;
    byte_span names;
} elf_symbol_table;

/* It lies inside `image`, and is empty if that has none. */
elf_symbol_table elf_find_symbols(byte_span image);

/* Returns false past the last. */
bool elf_read_symbol(const elf_symbol_table *table, size_t index, elf_symbol *symbol);

/* Adds the symbol of each kernel in a cubin. */
void elf_list_kernels(byte_span image, string_list *symbols);
