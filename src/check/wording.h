/* A defect as a finding: what happened, to which thread and array, and the remedy. */
#pragma once

#include "base/findings.h"
#include "check/defect_log.h"
#include "check/kernel_text.h"

enum { MOST_GROUP_PLACES = 16, MOST_GROUP_ARRAYS = 4 };

/* The defects that are one bug, however many lines it touches. */
typedef struct defect_group {
    defect all;          /* its example is at the first of these */
    code_place lines[2]; /* of the example's two accesses */
    bool is_allowed;     /* by a comment */
    size_t place_count;  /* all that it touches, as far as there is room */
    code_place places[MOST_GROUP_PLACES];
    size_t array_count; /* likewise */
    char arrays[MOST_GROUP_ARRAYS][PARAMETER_NAME_BYTES];
} defect_group;

const char *defect_rule(defect_kind kind);
finding_severity defect_severity(defect_kind kind);

/* `path` is that of the source that was checked. */
void defect_add_finding(const defect_group *group, const defect_log *log, const char *path,
                        finding_list *findings);
