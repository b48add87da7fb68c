/* The checker's defects that are one bug, however many lines it touches. */
#pragma once

#include "check/defect_log.h"
#include "check/source_lines.h"

enum { MOST_GROUP_PLACES = 16, MOST_GROUP_ARRAYS = 4 };

typedef struct defect_group {
    defect all;          /* its example is at the first of these */
    code_place lines[2]; /* of the example's two accesses */
    bool is_allowed;     /* by a comment */
    size_t place_count;  /* all that it touches, as far as there is room */
    code_place places[MOST_GROUP_PLACES];
    size_t array_count; /* likewise */
    char arrays[MOST_GROUP_ARRAYS][PARAMETER_NAME_BYTES];
} defect_group;
