/* Fixes: the changes to a job's source and words that might make it faster. */
#ifndef ADVICE_FIXES_H
#define ADVICE_FIXES_H

#include "advice/fix_search.h"
#include "job/job.h"
#include "options/settings.h"
#include "source/edits.h"

enum { MOST_FORMS = 12 };

/* Everything is borrowed. */
typedef struct fix_target {
    source_input source; /* the user's original bytes */
    const settings *words;
    const job *work;
    const device_info *device;
    int registers;
} fix_target;

/* Zeroed is empty. */
typedef struct fix_catalogue {
    fix_target target;
    source_slice slice; /* of the original bytes; `entry` is NULL if they cannot be edited */
    unsigned form_counts[FIX_COUNT];
    launch_shape shapes[MOST_FORMS];
    int resident_threads[MOST_FORMS]; /* that launch bounds ask for; 0 for no demand */
} fix_catalogue;

/* Finds the fixes that apply. The caller frees *catalogue. */
void fixes_find(fix_target target, fix_catalogue *catalogue);
void fixes_free(fix_catalogue *catalogue);

/* Adds a combination's edits and settings. */
ww_status fixes_apply(const fix_catalogue *catalogue, combination chosen, edit_list *edits,
                      settings *extra);

typedef struct fix_description {
    const char *name;
    const char *rules;   /* whose findings it answers, separated by spaces */
    const char *problem; /* to show where there is no such finding */
    char change[128];
    int line; /* of its first edit; 0 if it has none */
} fix_description;

fix_description fixes_describe(const fix_catalogue *catalogue, combination chosen, fix which);

/* From shapes.c: other launch shapes that could do the same work. Returns their number. */
unsigned shapes_propose(const fix_target *target, launch_shape shapes[MOST_FORMS]);

#endif
