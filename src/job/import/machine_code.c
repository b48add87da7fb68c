/* What a cubin tells of a kernel besides its parameters. */
#include "job/import/machine_code.h"

#include "base/elf_image.h"

#include <elf.h>
#include <string.h>

/* From Volta on an instruction has 16 bytes, and its low nine bits name the operation. Multiplying
 * is left out, because float sines and cosines do that in double precision for large angles. */
enum { INSTRUCTION_BYTES = 16, OPERATION_MASK = 0x1ff, DOUBLE_ADD = 0x29, DOUBLE_FUSED = 0x2b };
enum { FIRST_KNOWN_ARCHITECTURE = 70, LAST_KNOWN_ARCHITECTURE = 121, FIRST_MOVED_VERSION = 8 };

static bool has_known_instructions(byte_span cubin)
{
    Elf64_Ehdr header;
    memcpy(&header, cubin.data, sizeof header);
    bool has_moved = header.e_ident[EI_ABIVERSION] >= FIRST_MOVED_VERSION;
    unsigned architecture = (header.e_flags >> (has_moved ? 8 : 0)) & 0xff;
    return architecture >= FIRST_KNOWN_ARCHITECTURE && architecture <= LAST_KNOWN_ARCHITECTURE;
}

static bool find_own_section(byte_span cubin, const char *prefix, const kernel_signature *signature,
                             byte_span *section)
{
    char name[SYMBOL_BYTES + 16];
    FORMAT(name, "%s%s", prefix, signature->symbol);
    return elf_find_section(cubin, name, section);
}

static bool computes_in_double(byte_span cubin, const kernel_signature *signature)
{
    byte_span code;
    if (!has_known_instructions(cubin) || !find_own_section(cubin, ".text.", signature, &code))
        return false;
    for (size_t at = 0; at + INSTRUCTION_BYTES <= code.size; at += INSTRUCTION_BYTES) {
        uint16_t low;
        memcpy(&low, (const char *)code.data + at, sizeof low);
        if ((low & OPERATION_MASK) == DOUBLE_ADD || (low & OPERATION_MASK) == DOUBLE_FUSED)
            return true;
    }
    return false;
}

void machine_code_read_traits(byte_span cubin, kernel_signature *signature)
{
    byte_span section;
    kernel_traits *traits = &signature->traits;
    traits->computes_in_double = computes_in_double(cubin, signature);
    traits->uses_static_shared = find_own_section(cubin, ".nv.shared.", signature, &section);
}

/* Strings, the maths library's tables and C++'s empty objects hold no state. */
static bool is_users_variable(const elf_symbol *symbol)
{
    return symbol->type == STT_OBJECT && symbol->is_defined && symbol->size_bytes > 0 &&
           !strchr("$.", symbol->name[0]) && !string_starts(symbol->name, "__") &&
           !(symbol->size_bytes == 1 && string_starts(symbol->name, "_Z"));
}

ww_status machine_code_read_variables(byte_span cubin, kernel_signature *signature)
{
    elf_symbol symbol;
    elf_symbol_table table = elf_find_symbols(cubin);
    signature->variable_count = 0;
    for (size_t i = 0; elf_read_symbol(&table, i, &symbol); i++) {
        if (!is_users_variable(&symbol))
            continue;
        if (signature->variable_count == MOST_VARIABLES || strlen(symbol.name) >= NAME_BYTES)
            return FAIL(WW_ERROR_UNSUPPORTED,
                        "its module has more than %d variables, or one with a very long name",
                        MOST_VARIABLES);
        variable *next = &signature->variables[signature->variable_count++];
        *next = (variable){.value = {.type = WW_TYPE_UINT8,
                                     .lanes = symbol.size_bytes,
                                     .size_bytes = symbol.size_bytes},
                           .has_initialiser = true};
        FORMAT(next->symbol, "%s", symbol.name);
        if (!FORMAT(next->value.name, "%s", symbol.name))
            FORMAT(next->value.name, "variable_%zu", signature->variable_count);
    }
    return WW_OK;
}
