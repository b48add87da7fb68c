/* The state that the parsers of types, expressions and statements share. They refuse whatever they
 * do not know, so a tree never leaves anything out. */
#pragma once

#include "syntax/tree.h"

typedef struct parser {
    workspace *space;
    const source_slice *expanded;
    const lexeme *cursor;
    const lexeme *template_opening; /* the `<` of the function's own template; else NULL */
    LIST(node *) visible;           /* variables, with the innermost last */
    int depth;
} parser;

_Noreturn void parser_refuse(const parser *state);

/* Steps over the next lexeme if it matches. */
bool parser_accept(parser *state, const char *patterns);
void parser_expect(parser *state, const char *patterns);
void parser_skip_group(parser *state);

/* A node that starts at the cursor, or with `left` if there is one. Its mark is at the cursor. */
node *parser_open(parser *state, node_kind kind, node *left);
node *parser_close(const parser *state, node *opened);
void parser_add_part(parser *state, node *whole, node *part);

/* Around a step that calls itself. */
void parser_descend(parser *state);

node *parser_find_variable(const parser *state, const lexeme *name);

/* The first item of that kind that declares the name, or NULL. *count gets how many do. */
const item *parser_find_item(const source_slice *expanded, const token *name, item_kind kind,
                             size_t *count);
