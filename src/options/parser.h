/* Reading words into a request. */
#pragma once

#include "options/request.h"

/* Adds the words, which end with NULL. `place` is a FOR_ or an IN_ value. */
ww_status request_parse(command_request *asked, const char *const *words, unsigned place);

/* The same for a line, split at spaces outside single or double quotes. Nothing is expanded. */
ww_status request_parse_line(command_request *asked, byte_span line, unsigned place);
ww_status words_split(byte_span line, string_list *words);

/* Adds an entry of `compare`, which is `FILE[:KERNEL] [WORD...]`, with the file as an operand. */
ww_status request_parse_entry(const char *written, command_request *own);
