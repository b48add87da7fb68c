/* Fixes: the changes to a job's source and options that might make it faster. */
#pragma once

#include "advice/fix.h"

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
