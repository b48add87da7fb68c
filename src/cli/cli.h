/* The command line: parsing and wiring only. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "workflow/workflow.h"

typedef struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *details; /* for its --help, before the options */
    const char *examples;
    unsigned place; /* which options it takes */
    workflow work;
} command;

extern const command run_command;
extern const command explain_command;
extern const command tune_command;
extern const command compare_command;
extern const command devices_command;

/* Parses the words after the command's name, runs it and shows the result. Returns the exit
 * status. */
int command_execute(const command *chosen, const char *const *words);

/* Shows ww_last_error(), and returns the exit status for `status`. */
int terminal_fail(ww_status status);

/* NULL clears the line. Does nothing unless standard error is a terminal. */
void terminal_progress(const char *activity);

bool terminal_has_colour(int descriptor);
ww_status terminal_write(const text *output);

/* Makes an interrupt end the workers and compilers too. */
void terminal_handle_signals(void);

#endif
