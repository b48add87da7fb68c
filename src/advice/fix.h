/* What a fix works on, and what it produces. */
#pragma once

#include "job/job.h"
#include "options/request.h"
#include "source/edits.h"

/* Each has a row in fix_table. */
typedef enum fix {
    FIX_SHAPE,
    FIX_RESTRICT,
    FIX_BOUNDS,
    FIX_UNROLL,
    FIX_LITERALS,
    FIX_FUNCTIONS,
    FIX_FAST_MATH,
    FIX_COUNT
} fix;

enum { MOST_FORMS = 12 };

/* For each fix 0 if it is off, else which of its forms. Zeroed is the job as given. */
typedef struct combination {
    unsigned char forms[FIX_COUNT];
} combination;

/* The forms of each fix that suit one job. The caller lends it the first five fields. */
typedef struct fix_catalogue {
    source_input source; /* the user's original bytes */
    const command_request *options;
    const job *work;
    const device_info *device;
    int registers;

    source_slice slice; /* of those bytes; `entry` is NULL if they cannot be edited */
    unsigned form_counts[FIX_COUNT];
    launch_shape shapes[MOST_FORMS];
    int resident_threads[MOST_FORMS]; /* that launch bounds ask for; 0 for no demand */
} fix_catalogue;

typedef struct fix_description {
    char change[128];
    int line; /* of its first edit; 0 if it has none */
} fix_description;

/* The changes that a combination makes to the job's source and options. */
typedef struct fix_changes {
    const fix_catalogue *catalogue;
    combination chosen;
    launch_shape shape;
    edit_list edits;
    command_request options;
    fix_description told; /* by the fix that is being made */
} fix_changes;
