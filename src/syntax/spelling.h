/* From parts of a kernel back to text, with its macros, comments and layout as they are written.
 * Text here has \n between its lines, none after the last, and is not indented as a whole. */
#pragma once

#include "syntax/tree.h"

typedef struct replacement {
    const lexeme *first;
    const lexeme *end;
    const char *spelt;
    bool keeps_parts; /* its text has them still, as they were */
} replacement;

/* Zeroed is empty. Of two that overlap, the outer one counts, or else the later. */
typedef LIST(replacement) replacement_list;

/* A macro is written out only if the range or a replacement cuts it. `changes` may be NULL. */
const char *spelling_of_range(workspace *space, const lexeme *first, const lexeme *end,
                              const replacement_list *changes);

/* A block's statements and comments without its braces, or any other statement itself. */
const char *spelling_of_contents(workspace *space, const node *statement,
                                 const replacement_list *changes);

/* The comments among those lexemes, a line each. */
const char *spelling_of_comments(workspace *space, const lexeme *first, const lexeme *end);

/* The white space that starts its line. */
const char *spelling_indentation(workspace *space, const lexeme *word);

/* Puts `indentation` before each line but the first, unless the line is empty. */
const char *spelling_indent(workspace *space, const char *lines, const char *indentation);

bool replacements_cover(const replacement_list *changes, const node *asked);
