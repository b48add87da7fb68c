/* Running a program in the sandbox, and ending it at its limits. */
#pragma once

#include "base/file.h"

#include <stdint.h>

/* Everything is borrowed. */
typedef struct supervision {
    const char *const *arguments;
    /* The only thing that it may start: this program, with this first argument. */
    const char *device_program, *device_command;
    double time_limit_s;
    int output, errors;                     /* where what it prints is shown */
    void (*progress)(const char *activity); /* may be NULL */

    const char *const *environment; /* NAME=VALUE words to add, or NULL */
    int descriptor;                 /* the program inherits it under the same number; 0 for none */
    const char *open_folder;        /* where its writes are real; NULL for none */
    bool is_quiet;                  /* its output is kept, and not shown */
    /* Called many times a second, unless NULL. It may append to `activity`, which is shown as
     * progress, and returns false to end the program. */
    bool (*watch)(void *context, text *activity);
    void *context;
} supervision;

typedef enum ending_kind {
    ENDED_BY_EXIT,
    ENDED_BY_SIGNAL,
    ENDED_AT_TIME_LIMIT,
    ENDED_AT_MEMORY_LIMIT,
    ENDED_AT_DISK_LIMIT,
    ENDED_AT_PROCESS_LIMIT,
    ENDED_BY_WATCH
} ending_kind;

/* Zeroed is empty. */
typedef struct program_ending {
    ending_kind kind;
    int exit_status; /* as a shell gives it: 128 and the number, for a signal */
    int signal_number;
    bool has_fault_address;
    uint64_t fault_address;
    double limit; /* that it met, in seconds, bytes or processes */
    double elapsed_s;

    text output;           /* both streams; of much output, the start and the end */
    uint64_t output_bytes; /* in all */
    bool has_read_input;
    uint64_t refused_bytes;       /* of the last allocation that the system refused; 0 for none */
    string_list refusals;         /* calls that failed because of the sandbox */
    string_list missing;          /* files that it tried to read, and that do not exist */
    string_list written, removed; /* absolute paths */
    char scratch[PATH_MAX];       /* holds each written file under its absolute path; "" for none */
} program_ending;

/* Returns when every process of the program has gone. It fails only if the program could not be
 * started in the sandbox. The caller frees *ended, also on failure, which removes the scratch. */
ww_status supervise(const supervision *settings, program_ending *ended);
void program_ending_free(program_ending *ended);
