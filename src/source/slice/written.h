/* A source as its author wrote it, before preprocessing, with what a slice reaches marked. */
#pragma once

#include "source/slice/source_slice.h"

typedef struct written_file {
    text contents;
    token_list tokens; /* `is_kept` marks code, directives and comments alike */
} written_file;

/* Where a macro hides which of the written tokens are reached. */
typedef enum written_doubt { DOUBT_IS_UNREACHED, DOUBT_IS_REACHED } written_doubt;

typedef struct written_macro {
    token name;
    token *directive;
} written_macro;

typedef struct written_source {
    const source_slice *slice;
    written_doubt doubt;
    LIST(written_file) files; /* the source itself, and then the user's headers */
    LIST(written_macro) macros;
    name_index macro_names;
} written_source;

/* Marks the declarations that the slice keeps, all that stands inside them, and the definitions of
 * the macros that they use. The caller frees *written, also on failure. */
ww_status written_read(const source_slice *slice, const char *path, written_doubt doubt,
                       written_source *written);
void written_free(written_source *written);

/* Marks a directive, and the definitions of the macros that it uses. */
ww_status written_keep(written_source *written, token *directive);
