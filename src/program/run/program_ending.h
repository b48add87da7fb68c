/* How a supervised program ended, and what it did on the way. */
#pragma once

#include "base/file.h"
#include "base/findings.h"

#include <stdint.h>

typedef enum ending_kind {
    ENDED_BY_EXIT,
    ENDED_BY_SIGNAL,
    ENDED_AT_TIME_LIMIT,
    ENDED_AT_MEMORY_LIMIT,
    ENDED_AT_DISK_LIMIT,
    ENDED_AT_PROCESS_LIMIT,
    ENDED_AT_INPUT, /* it read the end of its input again and again */
    ENDED_BY_WATCH
} ending_kind;

/* Zeroed is empty. */
typedef struct program_ending {
    ending_kind kind;
    int exit_status; /* as a shell gives it: 128 and the number, for a signal */
    int signal_number;
    bool has_fault_address, has_overflowed_stack;
    uint64_t fault_address;
    uint32_t fault_code;   /* the address in the executable of what faulted; 0 if it is elsewhere */
    char fault_place[320]; /* its file and line, or "" */
    double limit;          /* that it met, in seconds, bytes or processes */
    double elapsed_s;

    text output;           /* both streams; of much output, the start and the end */
    uint64_t output_bytes; /* in all */
    bool has_read_input;
    uint64_t refused_bytes; /* of the last allocation that the system refused; 0 for none */
    string_list refusals;   /* sentences about calls that the sandbox made fail */
    string_list missing;    /* files that it tried to read, and that do not exist */
    /* The absolute paths that it opened or asked about, but for the system's own. Some may not
     * exist, and a folder that it opened ends in a slash. `failed` is also set if there were too
     * many to list. */
    string_list read;
    bool has_changed_files;
    string_list written, removed; /* absolute paths */
    char scratch[PATH_MAX];       /* holds each written file under its absolute path; "" for none */
} program_ending;

/* Also removes the scratch folder. */
void program_ending_free(program_ending *ended);

/* Takes a status as waitpid() gives it. */
void program_ending_take_status(program_ending *ended, int status);

/* Adds a refusal once, and only the first few. */
void program_ending_refuse(program_ending *ended, const char *format, ...) PRINTF_LIKE(2);

/* Appends words to follow "the program ", as in "exited with status 1" or "crashed with a
 * segmentation fault at address 0x0". */
void program_ending_describe(const program_ending *ended, text *words);

/* Notes what was refused, and what it may have lacked: input, arguments, files or memory. */
void program_ending_note(const program_ending *ended, bool has_arguments, finding_list *findings);
