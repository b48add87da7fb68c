/* A defect as a finding: what happened, to which thread and array, and the remedy. */
#pragma once

#include "base/findings.h"
#include "check/defect_log.h"
#include "check/kernel_text.h"
#include "source/source.h"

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

typedef struct checked_kernel {
    const char *name;
    byte_span image;
} checked_kernel;

/* What was checked, be it a job or a program. Everything is borrowed. */
typedef struct check_subject {
    const defect_log *log;
    const source_input *source;
    const checked_kernel *kernels; /* by a defect's `launch` */
    size_t kernel_count;
    /* Adds what only a program's host code can tell. NULL for a job. */
    void (*complete)(void *context, const defect_group *group, finding *described, text *message);
    void *context;
} check_subject;

/* The file of a place, as a finding names it. */
const char *code_place_file(const code_place *place, const source_input *source);

const char *access_verb(cpu_access kind);
const char *defect_rule(defect_kind kind);
finding_severity defect_severity(defect_kind kind);

void defect_add_finding(const defect_group *group, const check_subject *subject,
                        finding_list *findings);
