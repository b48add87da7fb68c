/* Reading words into a request. */
#ifndef OPTIONS_PARSER_H
#define OPTIONS_PARSER_H

#include "options/request.h"

/* Adds the words, which end with NULL. `place` is a FOR_ or an IN_ value. */
ww_status request_parse(command_request *asked, const char *const *words, unsigned place);

/* Splits at spaces outside single or double quotes. Nothing is expanded. */
ww_status words_split(byte_span line, string_list *words);

#endif
