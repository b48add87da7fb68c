/* What a command needs from the program that runs it. */
#pragma once

#include <stdbool.h>

typedef struct workflow_host {
    const char *worker_program;             /* answers to WORKER_COMMAND */
    void (*progress)(const char *activity); /* may be NULL */
    bool runs_programs; /* a file's main() may be run, which only the command line asks for */
    int program_output; /* the descriptor where such a program's standard output is shown */
} workflow_host;

struct command_context;
