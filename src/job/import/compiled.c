/* Reading kernels, with the sizes of their parameters and their traits, from PTX and cubin files.
 */
#include "job/import/compiled.h"

#include "base/elf_image.h"
#include "runtime/kernel.h"
#include "source/tokens.h"

#include <elf.h>
#include <string.h>

bool path_is_compiled(const char *path)
{
    return string_ends(path, ".ptx") || string_ends(path, ".cubin");
}

/* The driver is given each parameter's address, so their offsets are ours to choose. */
static ww_status add_parameter(kernel_signature *signature, size_t size_bytes, ww_type declared)
{
    size_t offset_bytes = round_up(signature->parameter_bytes, size_bytes > 4 ? 8 : 4);
    if (signature->parameter_count == MOST_PARAMETERS || size_bytes == 0 ||
        size_bytes > PARAMETER_LIMIT_BYTES - offset_bytes)
        return FAIL(WW_ERROR_UNSUPPORTED, "%s takes more than %d parameters or %d bytes",
                    signature->name, MOST_PARAMETERS, PARAMETER_LIMIT_BYTES);
    size_t index = signature->parameter_count++;
    parameter *next = &signature->parameters[index];
    *next = (parameter){.type = declared,
                        .lanes = 1,
                        .offset_bytes = offset_bytes,
                        .size_bytes = size_bytes,
                        .is_untyped = true};
    FORMAT(next->name, "arg%zu", index);
    signature->slots[signature->slot_count++] = *next;
    signature->parameter_bytes = offset_bytes + size_bytes;
    return WW_OK;
}

/* A kernel's section .nv.info.SYMBOL is a row of these, some with `value` more bytes behind. */
typedef struct cubin_attribute {
    uint8_t format;
    uint8_t kind;
    uint16_t value;
} cubin_attribute;

typedef struct cubin_parameter {
    uint32_t unused;
    uint16_t ordinal;
    uint16_t offset_bytes;
    uint32_t size_and_flags;
} cubin_parameter;

enum { FORMAT_WITH_BYTES = 4, KIND_PARAMETER = 0x17, KIND_PARAMETER_BYTES = 0x19, SIZE_SHIFT = 18 };

static ww_status read_cubin_parameters(byte_span section, kernel_signature *signature)
{
    size_t sizes[MOST_PARAMETERS] = {0};
    size_t count = 0;
    size_t stated_bytes = 0;
    size_t found_bytes = 0;
    const char *bytes = section.data;
    for (size_t at = 0; at + sizeof(cubin_attribute) <= section.size;) {
        cubin_attribute attribute;
        memcpy(&attribute, bytes + at, sizeof attribute);
        at += sizeof attribute;
        if (attribute.kind == KIND_PARAMETER_BYTES)
            stated_bytes = attribute.value;
        cubin_parameter found;
        if (attribute.kind == KIND_PARAMETER && at + sizeof found <= section.size) {
            memcpy(&found, bytes + at, sizeof found);
            size_t size_bytes = found.size_and_flags >> SIZE_SHIFT;
            if (found.ordinal < MOST_PARAMETERS)
                sizes[found.ordinal] = size_bytes;
            count = larger(count, found.ordinal + 1u);
            found_bytes = larger(found_bytes, found.offset_bytes + size_bytes);
        }
        at += attribute.format == FORMAT_WITH_BYTES ? attribute.value : 0;
    }
    /* The format is not documented, so its two accounts must agree. */
    if (found_bytes != stated_bytes)
        return FAIL(WW_ERROR_UNSUPPORTED,
                    "the parameters of %s take over 4 KiB, or are recorded in an unknown way\n"
                    "  run its PTX or its source",
                    signature->name);
    for (size_t i = 0; i < count; i++)
        WW_TRY(add_parameter(signature, i < MOST_PARAMETERS ? sizes[i] : 0, WW_TYPE_BYTES));
    return WW_OK;
}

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

/* Strings, the maths library's tables and C++'s empty objects hold no state. */
static bool is_users_variable(const elf_symbol *symbol)
{
    return symbol->type == STT_OBJECT && symbol->is_defined && symbol->size_bytes > 0 &&
           !strchr("$.", symbol->name[0]) && !string_starts(symbol->name, "__") &&
           !(symbol->size_bytes == 1 && string_starts(symbol->name, "_Z"));
}

ww_status compiled_read_variables(byte_span cubin, kernel_signature *signature)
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
        device_variable *next = &signature->variables[signature->variable_count++];
        *next = (device_variable){.value = {.type = WW_TYPE_UINT8,
                                            .lanes = symbol.size_bytes,
                                            .size_bytes = symbol.size_bytes},
                                  .has_initialiser = true};
        FORMAT(next->symbol, "%s", symbol.name);
        if (!FORMAT(next->value.name, "%s", symbol.name))
            FORMAT(next->value.name, "variable_%zu", signature->variable_count);
    }
    return WW_OK;
}

static ww_status read_cubin(const source_input *input, kernel_signature *signature)
{
    if (!elf_is_whole(input->contents))
        return FAIL(WW_ERROR_ARGUMENT, "%s is not a whole cubin; nvcc -cubin makes one",
                    input->path);
    string_list symbols = {0};
    elf_list_kernels(input->contents, &symbols);
    ww_status status = signature_choose_symbol(&symbols, input->name, signature);
    string_list_free(&symbols);
    WW_TRY(status);
    byte_span section;
    kernel_traits *traits = &signature->traits;
    traits->computes_in_double = computes_in_double(input->contents, signature);
    traits->uses_static_shared =
        find_own_section(input->contents, ".nv.shared.", signature, &section);
    traits->has_hidden_state = elf_find_section(input->contents, ".nv.global", &section) ||
                               elf_find_section(input->contents, ".nv.global.init", &section);
    if (!find_own_section(input->contents, ".nv.info.", signature, &section))
        return FAIL(WW_ERROR_UNSUPPORTED, "%s does not record the parameters of %s", input->path,
                    signature->name);
    return read_cubin_parameters(section, signature);
}

static bool is_directive(const token *word, const char *names)
{
    return token_is(word - 1, ".") && token_is_any(word, names);
}

/* Such as `.param .u32 name` or `.param .align 8 .b8 name[24]`. Pointers are plain 64 bits. */
static ww_status read_ptx_parameter(const token *first, const token *end,
                                    kernel_signature *signature)
{
    size_t size_bytes = 0;
    ww_type declared = WW_TYPE_BYTES;
    for (const token *word = first; word < end; word++) {
        if (is_directive(word, "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f32 f64"))
            size_bytes = strtoul(word->start + 1, NULL, 10) / 8;
        if (is_directive(word, "u32 s32"))
            declared = WW_TYPE_INT32;
        if (is_directive(word, "f32 f64"))
            declared = size_bytes == sizeof(float) ? WW_TYPE_FLOAT32 : WW_TYPE_FLOAT64;
        if (token_is(word, "[")) {
            size_bytes *= smaller(strtoul(word[1].start, NULL, 0), PARAMETER_LIMIT_BYTES + 1);
            declared = WW_TYPE_BYTES;
        }
    }
    if (size_bytes == 0)
        return FAIL(WW_ERROR_UNSUPPORTED, "%s:%d: a parameter is neither numbers nor a pointer",
                    signature->file, first->line);
    return add_parameter(signature, size_bytes, declared);
}

static ww_status read_ptx_entry(const token *name, kernel_signature *signature)
{
    signature->line = name->line;
    const token *cursor = name;
    while (cursor->kind != TOKEN_END && !token_is_any(cursor, "( {"))
        cursor++;
    const token *close = token_is(cursor, "(") ? token_after_group(cursor) - 1 : cursor;
    for (const token *first = ++cursor; cursor <= close; cursor++) {
        if (cursor > first && (cursor == close || token_is(cursor, ","))) {
            WW_TRY(read_ptx_parameter(first, cursor, signature));
            first = cursor + 1;
        }
    }
    while (close->kind != TOKEN_END && !token_is(close, "{"))
        close++;
    if (close->kind == TOKEN_END)
        return FAIL(WW_ERROR_ARGUMENT, "%s ends before the body of %s", signature->file,
                    signature->name);
    kernel_traits *traits = &signature->traits;
    for (const token *word = close, *end = token_after_group(close); word < end; word++) {
        traits->indexes_threads_in_2d |= is_directive(word, "y z") && token_is(word - 2, "tid");
        traits->indexes_blocks_in_2d |= is_directive(word, "y z") && token_is(word - 2, "ctaid");
        traits->uses_static_shared |= is_directive(word, "shared*");
        traits->uses_atomics |= token_is_any(word, "atom red");
    }
    return WW_OK;
}

/* A name may hold a `$`, so it may be more than one token. */
static int symbol_length(const token *name)
{
    return (int)strcspn(name->start, "({ \t\r\n");
}

static ww_status read_ptx_tokens(const source_input *input, const token *first,
                                 kernel_signature *signature)
{
    string_list symbols = {0};
    bool has_version = false;
    for (const token *word = first; word->kind != TOKEN_END; word++) {
        has_version |= is_directive(word, "version");
        signature->traits.has_hidden_state |=
            is_directive(word, "global") && token_is_any(word - 2, "; } visible weak 64");
        if (is_directive(word, "entry") && word[1].kind != TOKEN_END)
            string_list_add(&symbols, "%.*s", symbol_length(word + 1), word[1].start);
    }
    ww_status status =
        has_version ? signature_choose_symbol(&symbols, input->name, signature)
                    : FAIL(WW_ERROR_ARGUMENT, "%s is not PTX; nvcc -ptx makes that", input->path);
    string_list_free(&symbols);
    WW_TRY(status);
    size_t length = strlen(signature->symbol);
    for (const token *word = first; word[1].kind != TOKEN_END; word++)
        if (is_directive(word, "entry") && (size_t)symbol_length(word + 1) == length &&
            string_starts(word[1].start, signature->symbol))
            return read_ptx_entry(word + 1, signature);
    return FAIL(WW_ERROR_ARGUMENT, "a kernel's name is longer than %d bytes", SYMBOL_BYTES - 1);
}

static ww_status read_ptx(const source_input *input, kernel_image *image)
{
    text_append(&image->ptx, input->contents.data, input->contents.size);
    WW_TRY(text_status(&image->ptx));
    token_list tokens;
    ww_status status = tokens_read(text_span(&image->ptx), input->path, &tokens);
    if (status == WW_OK)
        status = read_ptx_tokens(input, tokens.code.items + 1, &image->signature);
    tokens_free(&tokens);
    return status;
}

ww_status compiled_read(const source_input *input, kernel_image **image)
{
    kernel_image *read = calloc(1, sizeof *read);
    if (!read)
        return FAIL_MEMORY();
    FORMAT(read->signature.file, "%s", input->path);
    /* Only a trial can show that it does not. */
    read->signature.traits.reads_block_size = read->signature.traits.reads_grid_size = true;
    /* The driver loads PTX as it does a cubin. */
    text_append(&read->binary, input->contents.data, input->contents.size);
    ww_status status = text_status(&read->binary);
    if (status == WW_OK)
        status = string_ends(input->path, ".ptx") ? read_ptx(input, read)
                                                  : read_cubin(input, &read->signature);
    if (status == WW_OK)
        *image = read;
    else
        image_free(read);
    return status;
}
