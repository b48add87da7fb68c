/* Fixes: the changes to a job's source and options that might make it faster. */
#pragma once

#include "advice/fix_catalogue.h"

typedef enum fix_effect {
    FIX_KEEPS_BYTES,  /* so a trial in which it changes any rules it out */
    FIX_RESTRUCTURES, /* it may change each element by rounding, and none by more */
    FIX_ROUNDS,       /* it may keep the bytes too */
    FIX_APPROXIMATES  /* on inputs that no trial has, so it is never said to keep them */
} fix_effect;

typedef struct fix_info {
    const char *name;
    const char *rules;   /* whose findings it answers, separated by spaces */
    const char *problem; /* to show where there is no such finding */
    fix_effect effect;
    bool has_several_forms;
    /* A rewrite has none of these three, and any other fix may lack one of the last two. */
    unsigned (*propose)(fix_catalogue *catalogue); /* returns how many forms may suit the job */
    void (*edit)(fix_changes *changes);
    ww_status (*add_options)(fix_changes *changes);
} fix_info;

fix_info fix_row(fix which);

/* Without the fixes that are meant to change rounding. */
combination combination_structure(combination whole);

/* Completes the catalogue, which the caller frees. */
void fixes_find(fix_catalogue *catalogue);
void fixes_free(fix_catalogue *catalogue);

/* Reads a text of the file as it is. `entry` is NULL if the kernel is not found. The caller frees
 * *slice. */
void fixes_slice_kernel(const fix_catalogue *catalogue, byte_span contents, source_slice *slice);

/* Makes the rewrites, and then the other fixes on their result. It fails if they cannot be
 * combined. Any thread may call it. The caller frees *changes, also on failure. */
ww_status fixes_apply(const fix_catalogue *catalogue, combination chosen, fix_changes *changes);
void fix_changes_free(fix_changes *changes);

/* Whether it can be made, and `changed` is off or has something to do in it. `registers` are those
 * that the kernel takes after these rewrites. */
bool fixes_suit(const fix_catalogue *catalogue, combination chosen, fix changed, int registers);
