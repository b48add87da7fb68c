/* The files that results are to go to, and what they must not replace. */
#pragma once

#include "options/request.h"
#include "source/source.h"

/* Refuses a result that cannot be written, or would take the place of a named file, of another
 * result or of the user's work. `place` is the command's FOR_ value. */
ww_status destinations_check(const command_request *typed, unsigned place);

/* Whether a word of a command is the file, or gives it as in --input=FILE. */
bool word_names_file(const char *word, const char *path);

/* Refuses a result that would replace a job's source, a header, or data that its options name.
 * Only --save may update a file, and only one that nothing but the saved array reads. */
ww_status inputs_check_kept(const command_request *options, const source_input *source);

/* Refuses to let an option replace code, a part of a capture, or data in another format than the
 * one that `writer` has. `spelling` is for the message. */
ww_status destination_check_replaceable(const char *path, option writer, const char *spelling);
