/* The registers and memory of a traced thread that has stopped. */
#include "program/run/tracee.h"

#include "base/list.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

enum { RED_ZONE_BYTES = 128, MAPS_LIMIT_BYTES = 64 << 20, WORD_BYTES = sizeof(uint64_t) };

#if defined(__x86_64__)
#define ARGUMENT_REGISTERS(all) &(all).rdi, &(all).rsi, &(all).rdx, &(all).r10, &(all).r8, &(all).r9
#define NUMBER_REGISTER orig_rax
#define RESULT_REGISTER rax
#define STACK_REGISTER rsp
#define INSTRUCTION_REGISTER rip
#elif defined(__aarch64__)
#define ARGUMENT_REGISTERS(all)                                                                    \
    (all).regs, (all).regs + 1, (all).regs + 2, (all).regs + 3, (all).regs + 4, (all).regs + 5
#define NUMBER_REGISTER regs[8]
#define RESULT_REGISTER regs[0]
#define STACK_REGISTER sp
#define INSTRUCTION_REGISTER pc
#endif

static bool move_registers(int request, system_call *call)
{
    struct iovec all = {&call->registers, sizeof call->registers};
    return ptrace(request, call->thread, (long)NT_PRSTATUS, &all) == 0;
}

bool tracee_get_call(pid_t thread, system_call *call)
{
    call->thread = thread;
    if (!move_registers(PTRACE_GETREGSET, call))
        return false;
    const unsigned long long *registers[] = {ARGUMENT_REGISTERS(call->registers)};
    for (size_t i = 0; i < CALL_ARGUMENTS; i++)
        call->arguments[i] = *registers[i];
    call->number = (long)call->registers.NUMBER_REGISTER;
    call->result = (long)call->registers.RESULT_REGISTER;
    call->instruction = call->registers.INSTRUCTION_REGISTER;
    call->stack = call->registers.STACK_REGISTER - RED_ZONE_BYTES;
    return true;
}

static void put_arguments(system_call *call, const uint64_t arguments[CALL_ARGUMENTS])
{
    unsigned long long *registers[] = {ARGUMENT_REGISTERS(call->registers)};
    for (size_t i = 0; i < CALL_ARGUMENTS; i++)
        *registers[i] = arguments[i];
}

bool tracee_set_arguments(system_call *call)
{
    put_arguments(call, call->arguments);
    return move_registers(PTRACE_SETREGSET, call);
}

bool tracee_restore_arguments(system_call *call, const uint64_t arguments[CALL_ARGUMENTS])
{
    put_arguments(call, arguments);
    call->registers.RESULT_REGISTER = (unsigned long long)call->result;
    return move_registers(PTRACE_SETREGSET, call);
}

bool tracee_answer(system_call *call, long result)
{
#if defined(__aarch64__)
    struct iovec none = {&(int){-1}, sizeof(int)};
    if (ptrace(PTRACE_SETREGSET, call->thread, (long)NT_ARM_SYSTEM_CALL, &none) != 0)
        return false;
#else
    call->registers.NUMBER_REGISTER = ~0ULL;
#endif
    call->registers.RESULT_REGISTER = (unsigned long long)result;
    return move_registers(PTRACE_SETREGSET, call);
}

bool tracee_read_word(pid_t thread, uint64_t address, uint64_t *word)
{
    errno = 0;
    *word = (uint64_t)ptrace(PTRACE_PEEKDATA, thread, address, NULL);
    return errno == 0;
}

/* Whole aligned words, so that none reaches into a page beyond the string. */
bool tracee_read_string(pid_t thread, uint64_t address, char string[PATH_MAX])
{
    for (size_t length = 0; length < PATH_MAX;) {
        uint64_t word;
        size_t skipped = (address + length) % WORD_BYTES;
        size_t taken = smaller(WORD_BYTES - skipped, PATH_MAX - length);
        if (!tracee_read_word(thread, address + length - skipped, &word))
            break;
        memcpy(string + length, (char *)&word + skipped, taken);
        if (memchr(string + length, '\0', taken))
            return true;
        length += taken;
    }
    string[0] = '\0';
    return false;
}

bool tracee_write(pid_t thread, uint64_t address, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        uint64_t word = 0;
        size_t skipped = (address + done) % WORD_BYTES;
        size_t taken = smaller(WORD_BYTES - skipped, size - done);
        if (taken < WORD_BYTES && !tracee_read_word(thread, address + done - skipped, &word))
            return false;
        memcpy((char *)&word + skipped, (const char *)bytes + done, taken);
        if (ptrace(PTRACE_POKEDATA, thread, address + done - skipped, word) != 0)
            return false;
        done += taken;
    }
    return true;
}

bool tracee_pass_string(system_call *call, int argument, const char *string)
{
    size_t size = strlen(string) + 1;
    call->stack -= round_up(size, WORD_BYTES);
    call->arguments[argument] = call->stack;
    return tracee_write(call->thread, call->stack, string, size);
}

uint32_t tracee_code_address(pid_t thread, uint64_t instruction)
{
    char path[64], executable[PATH_MAX] = "";
    text maps = {0};
    uint64_t base = 0, address = 0;
    if (FORMAT(path, "/proc/%d/exe", thread) && readlink(path, executable, PATH_MAX - 1) > 0 &&
        FORMAT(path, "/proc/%d/maps", thread))
        file_read(path, MAPS_LIMIT_BYTES, &maps);
    for (char *rest = maps.data, *line; (line = strsep(&rest, "\n"));) {
        if (!string_ends(line, executable))
            continue;
        uint64_t start = strtoull(line, &line, 16), end = strtoull(line + 1, NULL, 16);
        base = base ? base : start;
        /* Only an executable that can be moved is loaded high. */
        if (instruction >= start && instruction < end)
            address = instruction - (base > UINT32_MAX ? base : 0);
    }
    text_free(&maps);
    return (uint32_t)address;
}

bool tracee_descriptor_path(pid_t thread, int descriptor, char path[PATH_MAX])
{
    char link[64];
    if (descriptor == AT_FDCWD)
        FORMAT(link, "/proc/%d/cwd", thread);
    else
        FORMAT(link, "/proc/%d/fd/%d", thread, descriptor);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = '\0';
    return length > 0;
}
