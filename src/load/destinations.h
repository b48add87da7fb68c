/* The files that results are to go to, and what they must not replace. */
#pragma once

#include "options/request.h"

/* Refuses a result that cannot be written, or would take the place of a named file, of another
 * result or of the user's work. `place` is the command's FOR_ value. */
ww_status destinations_check(const command_request *typed, unsigned place);

/* Whether a word of a command is the file, or gives it as in --input=FILE. */
bool word_names_file(const char *word, const char *path);

/* The file that a setting writes, or NULL. */
const char *destination_of(const setting *each);

/* Refuses to let an option replace code, a part of a capture, or data in another format than the
 * one that `writer` has. `spelling` is for the message. */
ww_status destination_check_replaceable(const char *path, option writer, const char *spelling);
