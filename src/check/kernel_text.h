/* What the checker learns from the text of the code that was compiled. */
#pragma once

#include "source/tokens.h"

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
