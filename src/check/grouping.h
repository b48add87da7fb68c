/* From the checker's defects to bugs: one group for each, however many lines it touches. */
#ifndef CHECK_GROUPING_H
#define CHECK_GROUPING_H

#include "check/checker.h"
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

typedef LIST(defect_group) group_list;

static inline bool code_places_equal(const code_place *first, const code_place *second)
{
    return first->line == second->line && string_equal(first->file, second->file);
}

/* `with_advice` adds the groups on access patterns. The caller frees the list's items. */
group_list defects_group(const checker *ran, const source_input *source, bool with_advice);

#endif
