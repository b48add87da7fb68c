/* Running a program in the sandbox, and ending it at its limits. */
#pragma once

#include "program/run/program_ending.h"

/* Everything is borrowed. */
typedef struct supervision {
    const char *executable;
    const char *const *arguments;
    /* The only thing that it may start: this program, with this first argument. */
    const char *device_program, *device_command;
    double time_limit_s;
    double memory_limit_bytes, disk_limit_bytes; /* 0 for a share of what is free */
    int output, errors;                          /* where what it prints is shown */
    void (*progress)(const char *activity);      /* may be NULL */

    const char *const *environment; /* NAME=VALUE words to add, or NULL */
    int descriptor;                 /* the program inherits it under the same number; 0 for none */
    const char *open_folder;        /* where its writes are real; NULL for none */
    bool is_quiet;                  /* its output is kept, and not shown */
    /* Called many times a second, unless NULL. It may append to `activity`, which is shown as
     * progress, and returns false to end the program. */
    bool (*watch)(void *context, text *activity);
    void *context;
} supervision;

/* Returns when every process of the program has gone. It fails only if the program could not be
 * started in the sandbox. The caller frees *ended, also on failure. */
ww_status supervise(const supervision *settings, program_ending *ended);
