/* From offsets in a checked image to lines of the user's files. */
#pragma once

#include "source/signature/signature.h"
#include "source/tokens.h"

#include <string.h>

typedef struct code_place {
    char file[NAME_BYTES]; /* without its folder */
    int line;              /* 0 if unknown */
} code_place;

/* The user's own line for each offset. It needs addr2line. */
void source_lines_find(byte_span image, const uint32_t *codes, size_t count, code_place *lines);

static inline bool code_places_equal(const code_place *first, const code_place *second)
{
    return first->line == second->line && string_equal(first->file, second->file);
}

static inline bool code_place_holds(const code_place *place, const token *word)
{
    return word->line == place->line && string_equal(basename(word->file), place->file);
}
