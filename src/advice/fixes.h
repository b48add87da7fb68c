/* Fixes: the changes to a job's source and options that might make it faster. */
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

/* The forms of each fix that suit one job. The caller sets the first six fields. */
typedef struct fix_catalogue {
    source_input source; /* the user's original bytes */
    const command_request *options;
    const job *work;
    const device_info *device;
    int registers;
    bool has_own_launch; /* in the source, where no edit may break it */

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

typedef enum fix_effect {
    FIX_KEEPS_BYTES, /* so a trial in which it changes any rules it out */
    FIX_ROUNDS,      /* it may keep them too */
    FIX_APPROXIMATES /* on inputs that no trial has, so it is never said to keep them */
} fix_effect;

typedef struct fix_info {
    const char *name;
    const char *rules;   /* whose findings it answers, separated by spaces */
    const char *problem; /* to show where there is no such finding */
    fix_effect effect;
    bool has_several_forms;
    unsigned (*propose)(fix_catalogue *catalogue); /* returns how many forms suit the job */
    /* Either may be NULL. A fix whose first form finds nothing to edit is not tried. */
    void (*edit)(fix_changes *changes);
    ww_status (*add_options)(fix_changes *changes);
} fix_info;

extern const fix_info fix_table[FIX_COUNT];

/* Completes the catalogue, which the caller frees. */
void fixes_find(fix_catalogue *catalogue);
void fixes_free(fix_catalogue *catalogue);

/* The caller frees *changes, also on failure. */
ww_status fixes_apply(const fix_catalogue *catalogue, combination chosen, fix_changes *changes);
void fix_changes_free(fix_changes *changes);

fix_description fixes_describe(const fix_catalogue *catalogue, combination chosen, fix which);
