/* The registers and memory of a traced thread that has stopped. */
#pragma once

#include "base/file.h"

#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

enum { CALL_ARGUMENTS = 6 };

/* A system call, at its start or its end. */
typedef struct system_call {
    pid_t thread;
    long number;
    uint64_t arguments[CALL_ARGUMENTS];
    uint64_t stack; /* the lowest address in use */
    uint64_t instruction;
    long result;                       /* at its end: negative for an errno */
    struct user_regs_struct registers; /* private */
} system_call;

/* Each of these returns false if the thread has gone, or the address is not its own. */
bool tracee_get_call(pid_t thread, system_call *call);
bool tracee_set_arguments(system_call *call);
/* The call is not made, and returns `result`. */
bool tracee_answer(system_call *call, long result);
/* At a call's end, puts back the arguments that it started with. */
bool tracee_restore_arguments(system_call *call, const uint64_t arguments[CALL_ARGUMENTS]);

bool tracee_read_word(pid_t thread, uint64_t address, uint64_t *word);
bool tracee_read_string(pid_t thread, uint64_t address, char string[PATH_MAX]);
bool tracee_write(pid_t thread, uint64_t address, const void *bytes, size_t size);
/* Writes it below the thread's stack, and points the argument at it. */
bool tracee_pass_string(system_call *call, int argument, const char *string);

/* An instruction's address as its executable has it, or 0 if it is a library's. */
uint32_t tracee_code_address(pid_t thread, uint64_t instruction);

/* The path that the system gives for a descriptor, or for AT_FDCWD. */
bool tracee_descriptor_path(pid_t thread, int descriptor, char path[PATH_MAX]);
