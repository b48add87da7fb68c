/* Comments that are more than that: a file's recipe, `warpwatch: allow RULE`, and Python's `//`. */
#pragma once

#include "source/tokens.h"

/* `words` has plain spaces, and neither the label nor the comment's marks. */
typedef ww_status (*recipe_line_reader)(byte_span words, int line, void *context);

/* Calls `read` for each line of the source's recipe, until one call fails. */
ww_status comments_read_recipe(byte_span source, const char *path, recipe_line_reader read,
                               void *context);

/* Whether a comment on this line of source says `warpwatch: allow RULE`. Commas separate several
 * rules, and a reason may follow. */
bool source_line_allows(byte_span line, const char *rule);

/* Refuses a `//` that stands between a value and what reads as a divisor, since C would drop the
 * rest of the line. `context` holds the names that the code can use, besides its own. */
ww_status floor_division_refuse(const char *code, const char *context);
