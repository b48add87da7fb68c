/* What every command does around its workflow. */
#pragma once

#include "commands/commands.h"

typedef struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *details; /* for its --help, before the options */
    const char *examples;
    unsigned place; /* which options it takes */
    const workflow *work;
    int (*execute)(command_request *typed); /* in place of `work`; returns the exit status */
} command;

/* Parses the words after the command's name, runs it and shows the result. Returns the exit
 * status. */
int command_execute(const command *chosen, const char *const *words);

/* Shows the screen, and writes the files that were asked for. */
ww_status command_show(const command_request *typed, const json_t *result);

/* Beside a program, whose standard output is its own, a screen goes to standard error. */
void command_show_beside_program(const command_request *typed, const json_t *result);
ww_status command_write_files(const command_request *typed, const json_t *result);
