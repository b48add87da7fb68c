/* Changes to a user's original bytes. */
#pragma once

#include "source/tokens.h"

typedef struct edit {
    size_t offset;
    size_t removed_bytes;
    size_t order; /* among those at one offset */
    char *inserted;
} edit;

/* Zeroed, with `source` set, is empty. Edits must not overlap. Failure sticks, as for text. */
typedef struct edit_list {
    byte_span source;
    LIST(edit) edits;
    bool failed;
} edit_list;

/* `place` points into the source. */
void edits_add(edit_list *list, const char *place, size_t removed_bytes, const char *format, ...)
    PRINTF_LIKE(4);
void edits_free(edit_list *list);

/* "\r\n" if the source ends its lines so, else "\n". */
const char *edits_line_end(const edit_list *list);

ww_status edits_apply(edit_list *list, text *edited);
