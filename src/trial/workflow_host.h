/* What a command needs from the program that runs it. */
#ifndef TRIAL_WORKFLOW_HOST_H
#define TRIAL_WORKFLOW_HOST_H

typedef struct workflow_host {
    const char *worker_program;             /* answers to WORKER_COMMAND */
    void (*progress)(const char *activity); /* may be NULL */
} workflow_host;

struct command_context;

#endif
