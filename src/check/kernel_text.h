/* What the checker learns from the text of the compiled code, and from its line table. */
#pragma once

#include "source/signature/signature.h"
#include "source/tokens.h"

#include <string.h>

/* The tokens point into the image. The caller frees them, also on failure. */
ww_status kernel_text_read(byte_span image, token_list *tokens);

/* An array's name and the brackets after it, as in `tile[y][x]`. */
typedef struct subscripts {
    const token *name; /* NULL if the array is not given by a name */
    size_t count;
    size_t leading_zeros; /* how many of the first subscripts are a literal 0 */
    bool is_address;      /* only the element's address is taken */
} subscripts;

/* Those at a place that a compiler's check gave. False if it is not in the user's code. */
bool kernel_text_find_subscripts(const token_list *tokens, const char *file, unsigned line,
                                 unsigned column, subscripts *found);

/* The path of the file with this name, or NULL. */
const char *kernel_text_find_file(const token_list *tokens, const char *file);

typedef struct code_place {
    char file[NAME_BYTES]; /* without its folder */
    char path[4 * NAME_BYTES];
    int line;           /* 0 if unknown */
    bool is_in_library; /* the code is of a header or the prelude, which that line calls */
} code_place;

/* Whether a file is neither a system's header, nor Thrust's, nor ours. */
bool path_is_users(const char *path);

/* The user's own line for each offset, and not a system header's. It needs addr2line. */
void source_lines_find(byte_span image, const uint32_t *codes, size_t count, code_place *lines);

static inline bool code_places_equal(const code_place *first, const code_place *second)
{
    return first->line == second->line && string_equal(first->file, second->file);
}

static inline bool code_place_holds(const code_place *place, const token *word)
{
    return word->line == place->line && string_equal(basename(word->file), place->file);
}
