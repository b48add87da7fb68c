/* The names of the fixes, those that suit one job, and the changes that they make to it. */
#pragma once

#include "base/findings.h"
#include "options/request.h"
#include "rewrite/rewrite.h"
#include "source/edits.h"

/* The rewrites come first, each with the number of its kind. */
typedef enum fix {
    FIX_FIRST_REWRITE,
    FIX_SHAPE = REWRITE_COUNT,
    FIX_RESTRICT,
    FIX_BOUNDS,
    FIX_UNROLL,
    FIX_LITERALS,
    FIX_FUNCTIONS,
    FIX_FAST_MATH,
    FIX_COUNT
} fix;

enum { MOST_FORMS = 12, MOST_CHAINS = 32 };

/* For each fix 0 if it is off, else which of its forms. Zeroed is the job as given. A chain is a
 * combination of rewrites alone. */
typedef struct combination {
    unsigned char forms[FIX_COUNT];
} combination;

static inline bool fix_is_rewrite(fix which)
{
    return which < FIX_SHAPE;
}

static inline combination combination_with(combination base, fix changed, unsigned form)
{
    base.forms[changed] = (unsigned char)form;
    return base;
}

static inline bool combination_equal(combination first, combination second)
{
    return memcmp(first.forms, second.forms, sizeof first.forms) == 0;
}

static inline bool combination_is_empty(combination which)
{
    return combination_equal(which, (combination){0});
}

static inline combination combination_chain(combination whole)
{
    memset(whole.forms + FIX_SHAPE, 0, FIX_COUNT - FIX_SHAPE);
    return whole;
}

/* A bit for each kind of rewrite that it has. */
static inline unsigned combination_kinds(combination which)
{
    unsigned kinds = 0;
    for (fix each = 0; fix_is_rewrite(each); each++)
        kinds |= (which.forms[each] ? 1U : 0U) << each;
    return kinds;
}

static inline bool combination_has_rewrite(combination which)
{
    return combination_kinds(which) != 0;
}

/* The forms of each fix that suit one job. The caller sets the first group of fields, and lends
 * what they point to. */
typedef struct fix_catalogue {
    source_input source;  /* the user's original bytes */
    byte_span set_source; /* the same with the changes that --set makes */
    const command_request *options;
    const job *work;
    const device_info *device;
    const launch_counts *counts;
    const finding_list *findings;
    bool has_own_launch; /* in the source, where no edit may break it */

    source_slice slice; /* of the original bytes; `entry` is NULL if they cannot be edited */
    unsigned form_counts[FIX_COUNT];
    launch_shape shapes[MOST_FORMS];
    rewrite_subject subject;
    bool is_covered; /* the given grid is at least the subject's covering one */
    size_t chain_count;
    combination chains[MOST_CHAINS];         /* each rewrite in the first form that suits */
    rewrite_outcome outcomes[REWRITE_COUNT]; /* the furthest that each got; no words if untried */
} fix_catalogue;

typedef struct fix_description {
    char change[256];
    int line; /* in the original, of its first edit; 0 if it has none */
} fix_description;

/* The changes that a combination makes to the job's source and options. */
typedef struct fix_changes {
    const fix_catalogue *catalogue;
    combination chosen;
    rewritten file; /* with all the edits, but with its launches as they were */
    launch_shape shape;
    command_request options;
    fix_description told[FIX_COUNT];

    /* For the fix that is being made, after the rewrites. */
    const source_slice *slice;
    edit_list edits;
    fix_description *telling;
} fix_changes;
