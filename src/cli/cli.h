/* The command line: parsing and wiring only. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "commands/commands.h"

#include <stdio.h>

typedef struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *details; /* for its --help, before the options */
    const char *examples;
    unsigned place; /* which options it takes */
    const workflow *work;
    int (*execute)(settings *typed); /* in place of `work`; returns the exit status */
} command;

extern const command run_command;
extern const command check_command;
extern const command explain_command;
extern const command tune_command;
extern const command compare_command;
extern const command profile_command;
extern const command devices_command;

/* Ends with NULL. --help, the man page and the completion are all written from it. */
extern const command *const commands[];
extern const char overall_examples[];
void commands_show_usage(FILE *stream);

/* nvprof's words are its own. Returns the exit status. */
int nvprof_execute(const char *const *words);

/* Parses the words after the command's name, runs it and shows the result. Returns the exit
 * status. */
int command_execute(const command *chosen, const char *const *words);

/* Shows the screen, and writes the files that were asked for. Beside a program, whose standard
 * output is its own, the screen goes to standard error. */
ww_status command_show(const settings *typed, const json_t *result, bool is_beside_program);

/* Shows ww_last_error(), and returns the exit status for `status`. */
int terminal_fail(ww_status status);

/* NULL clears the line. Does nothing unless standard error is a terminal. */
void terminal_progress(const char *activity);

bool terminal_has_colour(int descriptor);
ww_status terminal_write(const text *output);

/* Makes an interrupt end the workers and compilers too. */
void terminal_handle_signals(void);

/* From now on no temporary file outlives this process. Call it before any thread starts. */
void cleanup_process_start(void);

#endif
