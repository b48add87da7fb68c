/* Reading objdump's listing of x86-64 code. */
#include "check/counting/instructions.h"

#include "base/process.h"
#include "source/tokens.h"

#include <elf.h>
#include <string.h>

/* Code is listed up to this far past the last basic block's start. */
enum { LONGEST_BASIC_BLOCK_BYTES = 1 << 16 };

typedef struct listed_instruction {
    host_instruction own;
    bool ends_basic_block;
    uint32_t jump_target; /* 0 unless it always jumps */
} listed_instruction;

typedef LIST(listed_instruction) listing;

static const struct {
    const char *mnemonics;
    operation_kind kind;
} float_operations[] = {{"adds* subs*", OPERATION_SUM},
                        {"muls*", OPERATION_PRODUCT},
                        {"fmadd* fmsub* fnmadd* fnmsub*", OPERATION_MULTIPLY_ADD},
                        {"divs*", OPERATION_DIVISION},
                        {"sqrts*", OPERATION_ROOT}};

/* Like the moves and comparisons that the host makes of them where it inlines them. */
static const char single_instructions[] =
    "<fmin* <fmax* <fabs* <copysign* <floor* <ceil* <trunc* <rint* <nearbyint* <round*";

static operation_kind kind_of_call(const char *callee)
{
    if (string_is_any(callee, "<__tsan_*"))
        return OPERATION_ACCESS;
    if (string_is_any(callee, "<fma@* <fmaf@*"))
        return OPERATION_MULTIPLY_ADD;
    if (string_is_any(callee, single_instructions))
        return OPERATION_NONE;
    bool is_maths = strstr(callee, "@plt") &&
                    !string_is_any(callee, "<_* <mem* <malloc* <free* <printf* <put* <clock*");
    return is_maths ? OPERATION_FUNCTION : OPERATION_NONE;
}

/* A register that is cleared, and the stack's pointer, are no work of the kernel's. */
static operation_kind kind_of_integer(const char *mnemonic, const char *operands)
{
    size_t first_length = strcspn(operands, ",");
    bool has_twin_operands =
        operands[first_length] && strncmp(operands, operands + first_length + 1, first_length) == 0;
    if (string_is_any(mnemonic, "div divl divq idiv*"))
        return OPERATION_INTEGER_DIVISION;
    if (strstr(operands, "%rsp") || (string_equal(mnemonic, "xor") && has_twin_operands))
        return OPERATION_NONE;
    return string_is_any(mnemonic,
                         "add addl addq sub subl subq imul* mul mulx and andl andn or orl "
                         "xor xorl neg not inc* dec* shl* shr* sar* rol* ror* popcnt "
                         "lzcnt tzcnt")
               ? OPERATION_INTEGER
               : OPERATION_NONE;
}

static listed_instruction classify(uint32_t code, const char *mnemonic, const char *operands)
{
    listed_instruction read = {.own.code = code};
    const char *symbol = strchr(operands, '<');
    if (string_starts(mnemonic, "call")) {
        read.ends_basic_block = symbol && string_starts(symbol, "<__sanitizer_cov_trace_pc");
        read.own.kind = symbol ? kind_of_call(symbol) : OPERATION_NONE;
        return read;
    }
    if (string_is_any(mnemonic, "jmp* ret* ud2")) {
        read.jump_target = symbol ? (uint32_t)strtoul(operands, NULL, 16) : 0;
        read.ends_basic_block = read.jump_target == 0;
        return read;
    }
    read.own.kind = kind_of_integer(mnemonic, operands);
    for (size_t i = 0; strstr(operands, "%xmm") && i < COUNT_OF(float_operations); i++) {
        if (string_is_any(mnemonic + (*mnemonic == 'v'), float_operations[i].mnemonics)) {
            read.own.kind = float_operations[i].kind;
            read.own.is_double = string_ends(mnemonic, "d");
        }
    }
    return read;
}

/* An instruction's line is its address, a colon, its mnemonic and its operands. */
static ww_status read_listing(char *output, listing *all)
{
    char *rest;
    for (char *row = strtok_r(output, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
        char *mnemonic;
        unsigned long code = strtoul(row, &mnemonic, 16);
        if (mnemonic == row || !string_starts(mnemonic, ":\t"))
            continue;
        mnemonic += strlen(":\t");
        char *end = mnemonic + strcspn(mnemonic, " \t");
        const char *operands = end + strspn(end, " \t");
        *end = '\0';
        WW_TRY(LIST_PUSH(all, classify((uint32_t)code, mnemonic, operands)));
    }
    return WW_OK;
}

static ww_status list_code(byte_span image, uint32_t first, uint32_t end, listing *all)
{
    char program[PATH_MAX];
    if (((const Elf64_Ehdr *)image.data)->e_machine != EM_X86_64)
        return FAIL(WW_ERROR_UNSUPPORTED, "arithmetic is counted only on x86-64 hosts");
    if (!process_find_program("objdump", program))
        return FAIL(WW_ERROR_UNSUPPORTED, "counting arithmetic needs objdump, from binutils");
    string_list arguments = {0};
    string_list_extend(&arguments,
                       (const char *[]){program, "--disassemble", "--no-show-raw-insn", NULL});
    string_list_add(&arguments, "--start-address=%u", first);
    string_list_add(&arguments, "--stop-address=%u", end);
    string_list_add(&arguments, "/proc/self/fd/0");
    process_result result;
    ww_status status = process_run(&arguments, image, &result);
    if (status == WW_OK)
        status = result.succeeded && result.output.data
                     ? read_listing(result.output.data, all)
                     : FAIL(WW_ERROR_UNSUPPORTED, "objdump could not read the kernel's code");
    process_result_free(&result);
    string_list_free(&arguments);
    return status;
}

static size_t first_from(const listing *all, uint32_t code)
{
    size_t low = 0;
    for (size_t high = all->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (all->items[middle].own.code < code)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* It goes on to the next call of the hook, past the branches of the compiler's own checks. */
static ww_status follow(const listing *all, uint32_t start, size_t basic_block,
                        instruction_list *found)
{
    enum { MOST_JUMPS = 64 };
    size_t jumps = 0;
    for (size_t i = first_from(all, start); i < all->count && jumps < MOST_JUMPS;) {
        listed_instruction each = all->items[i];
        if (each.ends_basic_block)
            break;
        each.own.basic_block = basic_block;
        if (each.own.kind != OPERATION_NONE)
            WW_TRY(LIST_PUSH(found, each.own));
        jumps += each.jump_target != 0;
        i = each.jump_target ? first_from(all, each.jump_target) : i + 1;
    }
    return WW_OK;
}

ww_status instructions_read(byte_span image, const uint32_t *codes, size_t count,
                            instruction_list *found)
{
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        first = (uint32_t)smaller(first, codes[i] + 1);
        last = (uint32_t)larger(last, codes[i] + 1);
    }
    listing all = {0};
    ww_status status =
        count > 0 ? list_code(image, first, last + LONGEST_BASIC_BLOCK_BYTES, &all) : WW_OK;
    for (size_t i = 0; status == WW_OK && i < count; i++)
        status = follow(&all, codes[i] + 1, i, found);
    free(all.items);
    return status;
}
