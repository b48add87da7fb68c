/* Rewrites: changes to a kernel's structure. Each takes source and a launch, and returns both. The
 * result is right under the old launch too, so a new one only makes it faster. */
#pragma once

#include "rewrite/subject.h"

/* In the order in which they are applied. Each has a row in rewrite_table. */
typedef enum rewrite_kind {
    REWRITE_PADDING,
    REWRITE_TREE,
    REWRITE_ROWS,
    REWRITE_TRANSPOSE,
    REWRITE_REUSE,
    REWRITE_AXES,
    REWRITE_ELEMENTS,
    REWRITE_ATOMICS,
    REWRITE_COUNT
} rewrite_kind;

/* The source, with the name of the kernel that the job launches. */
source_input input_naming_kernel(source_input input, const job *work);

/* Completes the subject, which the caller frees. Any thread may then rewrite it. */
void rewrite_subject_read(rewrite_subject *subject);
void rewrite_subject_free(rewrite_subject *subject);

/* A file after some rewrites. Start with a copy of the original, and the rest zeroed. */
typedef struct rewritten {
    text source;
    launch_formula launch;
    bool reorders; /* floats meet in another order, so it is never said to keep the bytes */
} rewritten;

typedef enum rewrite_verdict {
    REWRITE_UNSUITED, /* the kernel has nothing of its kind, or nothing for this form */
    REWRITE_DECLINED, /* it has, but the result might be wrong */
    REWRITE_MADE
} rewrite_verdict;

typedef struct rewrite_outcome {
    rewrite_verdict verdict;
    char words[256]; /* the change if it was made, and otherwise why not, in one line */
    int line;        /* in the source that it was given; 0 for none */
} rewrite_outcome;

struct rewriter;

typedef struct rewrite_info {
    const char *name;
    const char *rules;        /* whose findings it answers, separated by spaces */
    const char *problem;      /* to show where there is no such finding */
    bool needs_cause;         /* it is not worth trying unless the counts show one of those */
    unsigned form_count;      /* the first that suits is the best guess */
    bool needs_plain_threads; /* so the steps of normal_form.h go first */
    void (*make)(struct rewriter *state, unsigned form); /* here forms count from 0 */
} rewrite_info;

extern const rewrite_info rewrite_table[REWRITE_COUNT];

/* Forms count from 1. *file changes only if the rewrite is made. */
rewrite_outcome rewrite_apply(const rewrite_subject *subject, rewrite_kind kind, unsigned form,
                              rewritten *file);
