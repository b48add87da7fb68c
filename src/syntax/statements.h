/* Parsing declarations, statements and whole functions. */
#pragma once

#include "syntax/parser.h"

/* With its semicolon. Its variables become visible. */
node *statement_parse_declaration(parser *state);

/* From the first lexeme of its definition. */
node *statement_parse_function(parser *state);
