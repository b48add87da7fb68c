/* The list of commands. */
#pragma once

#include "cli/execute.h"

#include <stdio.h>

/* Ends with NULL. --help, the man page and the completion are all written from it. */
extern const command *const commands[];
extern const char overall_examples[];

/* NULL if there is none. */
const command *command_named(const char *name);
void commands_show_usage(FILE *stream);
