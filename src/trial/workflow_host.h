/* What a command needs from the program that runs it. */
#pragma once

typedef struct workflow_host {
    const char *worker_program;             /* answers to WORKER_COMMAND */
    void (*progress)(const char *activity); /* may be NULL */
} workflow_host;

struct command_context;
