/* Parsing expressions. */
#pragma once

#include "syntax/parser.h"

node *expression_parse(parser *state);

/* One that a comma ends, or a list in braces. */
node *expression_parse_value(parser *state);

/* The values inside the round brackets or the braces at the cursor. */
node *expression_parse_list(parser *state);

/* Higher binds tighter; 0 for what is no binary operator. */
int expression_precedence(const lexeme *mark);
