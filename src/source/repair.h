/* Undoing what copying from a web page, or a legacy encoding, does to source text. */
#pragma once

#include "source/tokens.h"

/* Copies the contents with spaces in place of what cannot be C++, so every offset and line number
 * stays. Adds a line to `notes` for each kind of repair. */
ww_status source_repair(byte_span contents, const char *path, text *repaired, text *notes);

/* As tokens_read() on the repaired text, but the tokens point into `contents`, for editing it. */
ww_status tokens_read_repaired(byte_span contents, const char *path, token_list *tokens);
