/* Comments that speak to warpwatch: a file's recipe, and `warpwatch: allow RULE`. */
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
