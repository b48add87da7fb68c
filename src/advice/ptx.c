/* Reading PTX as NVRTC writes it: one statement a line, save for calls. */
#include "advice/ptx.h"

#include "source/file_names.h"
#include "source/preprocess/diagnostics.h"

enum { DEEPEST_TRACE = 12 };

static token span_of(const char *start, size_t length)
{
    return (token){.kind = TOKEN_WORD, .start = start, .length = length};
}

static const char *skip_blanks(const char *cursor)
{
    return cursor + strspn(cursor, " \t");
}

bool ptx_file_name(const ptx_kernel *kernel, int file, char path[PATH_MAX])
{
    char directive[32];
    FORMAT(directive, "\t.file\t%d \"", file);
    const char *found = strstr(kernel->module, directive);
    if (!found)
        return false;
    found += strlen(directive);
    text name = {0};
    text_add_decoded_literal(&name, (byte_span){found, strcspn(found, "\n")});
    bool fits = string_format(path, PATH_MAX, "%s", text_string(&name));
    text_free(&name);
    file_name_restore(path);
    return fits;
}

typedef struct place {
    int file;
    int line;
    int toolkit_file; /* the last file found to be a toolkit header, to save looking again */
    int user_file;
} place;

/* Code from a toolkit header counts for the user's line that came before it. */
static void read_location(const ptx_kernel *kernel, const char *numbers, place *current)
{
    char *end;
    int file = (int)strtol(numbers, &end, 10);
    int line = (int)strtol(end, NULL, 10);
    if (file != current->user_file && file != current->toolkit_file) {
        char path[PATH_MAX] = "";
        ptx_file_name(kernel, file, path);
        bool is_toolkit = strstr(path, "/../include/") || string_ends(path, GENERATED_FILE);
        *(is_toolkit ? &current->toolkit_file : &current->user_file) = file;
    }
    if (file == current->user_file && line > 0) {
        current->file = file;
        current->line = line;
    }
}

static ptx_instruction read_instruction(const char *cursor, const place *current)
{
    ptx_instruction read = {.file = current->file, .line = current->line};
    read.is_predicated = *cursor == '@';
    if (read.is_predicated)
        cursor = skip_blanks(cursor + strcspn(cursor, " \t\n"));
    read.opcode = span_of(cursor, strcspn(cursor, " \t;\n"));
    read.is_label = read.opcode.length > 0 && cursor[read.opcode.length - 1] == ':';
    cursor += read.opcode.length;
    read.opcode.length -= read.is_label;
    for (size_t i = 0; i < PTX_MOST_OPERANDS; i++) {
        cursor = skip_blanks(cursor);
        size_t length = *cursor == '{' ? strcspn(cursor, "}\n") : strcspn(cursor, ",;\n");
        read.operands[i] = span_of(cursor, length);
        cursor += length + strspn(cursor + length, "},");
    }
    return read;
}

static void find_targets(ptx_kernel *kernel)
{
    ptx_instruction *all = kernel->instructions.items;
    FOR_EACH (ptx_instruction, branch, kernel->instructions) {
        branch->is_branch = token_is(&branch->opcode, "bra*");
        while (branch->is_branch && branch->target < kernel->instructions.count &&
               !(all[branch->target].is_label &&
                 token_compare(&all[branch->target].opcode, &branch->operands[0]) == 0))
            branch->target++;
    }
}

/* A jump backwards closes a loop only if the code that it goes to leads to it again. */
static bool leads_to(const ptx_kernel *kernel, size_t first, size_t last)
{
    for (size_t i = first; i < last;) {
        const ptx_instruction *each = &kernel->instructions.items[i];
        if (each->is_predicated || !token_is_any(&each->opcode, "bra bra.uni ret exit")) {
            i++;
            continue;
        }
        /* The next block may still be reached by an earlier conditional branch. */
        size_t next = last + 1;
        for (size_t j = first; j <= i; j++)
            if (kernel->instructions.items[j].target > i)
                next = smaller(next, kernel->instructions.items[j].target);
        if (next > last)
            return false;
        i = next;
    }
    return true;
}

static void mark_loops(ptx_kernel *kernel)
{
    ptx_instruction *all = kernel->instructions.items;
    for (size_t last = 0; last < kernel->instructions.count; last++) {
        size_t first = all[last].target;
        if (!all[last].is_branch || first >= last || !leads_to(kernel, first, last))
            continue;
        /* Inner loops close first. A second jump to the same label extends its loop. */
        for (size_t i = first; i <= last; i++) {
            if (all[i].loop_last == 0 || all[i].loop_first == first) {
                all[i].loop_first = first;
                all[i].loop_last = last;
            }
        }
    }
}

ww_status ptx_read(const char *module, const char *symbol, ptx_kernel *kernel)
{
    *kernel = (ptx_kernel){.module = module};
    char heading[SYMBOL_BYTES + 16];
    FORMAT(heading, ".entry %s(", symbol);
    const char *entry = strstr(module, heading);
    kernel->parameters_end = entry ? strchr(entry, ')') : NULL;
    const char *cursor = kernel->parameters_end ? strstr(kernel->parameters_end, "\n{") : NULL;
    if (!cursor)
        return FAIL(WW_ERROR_COMPILE, "the PTX has no kernel %s", symbol);

    kernel->body = cursor + strlen("\n{");
    place current = {0};
    int depth = 0;
    while (*cursor) {
        cursor = skip_blanks(cursor + 1);
        size_t length = strcspn(cursor, "\n");
        for (size_t i = 0; i < length; i++)
            depth += (cursor[i] == '{') - (cursor[i] == '}');
        if (depth == 0)
            break;
        if (string_starts(cursor, ".loc\t") || string_starts(cursor, ".loc "))
            read_location(kernel, cursor + strlen(".loc"), &current);
        else if (*cursor == '@' || *cursor == '$' || (*cursor >= 'a' && *cursor <= 'z'))
            WW_TRY(LIST_PUSH(&kernel->instructions, read_instruction(cursor, &current)));
        cursor += length;
    }
    kernel->body_end = cursor;
    find_targets(kernel);
    mark_loops(kernel);
    return WW_OK;
}

void ptx_free(ptx_kernel *kernel)
{
    free(kernel->instructions.items);
    *kernel = (ptx_kernel){0};
}

bool ptx_has_suffix(const ptx_instruction *instruction, const char *suffix)
{
    for (token part = {0}; token_next_word(&instruction->opcode, &part);)
        if (token_is(&part, suffix))
            return true;
    return false;
}

token ptx_address(const ptx_instruction *instruction)
{
    for (size_t i = 0; i < PTX_MOST_OPERANDS; i++) {
        const token *operand = &instruction->operands[i];
        if (token_is(operand, "[%*"))
            return span_of(operand->start + 1, strcspn(operand->start + 1, "+]"));
    }
    return span_of("", 0);
}

static bool writes(const ptx_instruction *instruction, const token *name)
{
    const token *target = &instruction->operands[0];
    if (!token_is(target, "{*"))
        return token_compare(target, name) == 0;
    token bare = span_of(name->start + 1, name->length - 1);
    for (token part = {0}; token_next_word(target, &part);)
        if (token_compare(&part, &bare) == 0)
            return true;
    return false;
}

bool ptx_loop_writes(const ptx_kernel *kernel, const ptx_instruction *inside, const token *name)
{
    for (size_t i = inside->loop_first; i <= inside->loop_last; i++)
        if (writes(&kernel->instructions.items[i], name))
            return true;
    return false;
}

bool ptx_is_conditional(const ptx_kernel *kernel, const ptx_instruction *inside)
{
    size_t own = (size_t)(inside - kernel->instructions.items);
    for (size_t i = inside->loop_first; i < own; i++) {
        size_t target = kernel->instructions.items[i].target;
        if (target > own && target <= inside->loop_last)
            return true;
    }
    return inside->is_predicated;
}

static const parameter *trace(const ptx_kernel *kernel, const kernel_signature *signature,
                              const token *name, int depth)
{
    const ptx_instruction *writer = kernel->instructions.items;
    const ptx_instruction *end = writer + kernel->instructions.count;
    while (writer < end && !writes(writer, name))
        writer++;
    if (writer == end || depth == DEEPEST_TRACE)
        return NULL;
    if (token_is(&writer->opcode, "ld.param*")) {
        const char *digits = memrchr(writer->operands[1].start, '_', writer->operands[1].length);
        size_t index = digits ? strtoul(digits + 1, NULL, 10) : SIZE_MAX;
        bool is_pointer =
            index < signature->parameter_count && signature->parameters[index].is_pointer;
        return is_pointer ? &signature->parameters[index] : NULL;
    }
    const parameter *found = NULL;
    bool moves_addresses = token_is_any(&writer->opcode, "cvta* add* mov* mad*");
    for (size_t i = 1; moves_addresses && !found && i < PTX_MOST_OPERANDS; i++)
        if (token_is(&writer->operands[i], "%rd*"))
            found = trace(kernel, signature, &writer->operands[i], depth + 1);
    return found;
}

const parameter *ptx_trace_pointer(const ptx_kernel *kernel, const kernel_signature *signature,
                                   const token *address)
{
    return trace(kernel, signature, address, 0);
}
