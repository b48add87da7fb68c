/* What one rewrite works with: the kernel's tree, what is known of it, and the changes so far. */
#pragma once

#include "rewrite/polynomial.h"
#include "rewrite/subject.h"
#include "syntax/spelling.h"

#define POSITION_VARIABLES "threadIdx blockIdx blockDim gridDim"

typedef struct memory_access {
    const node *array;   /* an atom: a parameter, a member of one, or a variable of the file */
    const node *element; /* such as `a[i]`; for a pointer that is passed on, the call */
    const node *place;   /* the same with any members, and the brackets of a macro */
    polynomial index;    /* in elements from the array's start */
    bool has_members;
    bool is_read;
    bool is_written;
    bool is_atomic;
} memory_access;

/* Something that stands in a rewrite's way. Zeroed is nothing. */
typedef struct obstacle {
    const char *words;
    const node *where;
} obstacle;

typedef struct binding_of_name {
    const char *name;
    const char *value;
} binding_of_name;

typedef struct rewriter {
    workspace space;
    const rewrite_subject *subject;
    const kernel_signature *signature;
    const launch_shape *given;
    source_slice written;
    node *kernel;
    const node *body;
    node_list atoms;
    node_list followed; /* the variables whose values are being searched */

    /* From effects_read(). */
    LIST(memory_access) accesses;
    obstacle block_work;   /* its threads meet at barriers or in shared memory */
    obstacle warp_work;    /* they meet in any other way, or a function asks which thread it is */
    obstacle ordered_work; /* it may tell other blocks that some of its stores are done */
    obstacle unknown_work; /* it has effects that `accesses` lacks */

    LIST(binding_of_name) bindings; /* for templates */
    LIST(binding_of_name) names;    /* the new ones, each with the name that was wanted */
    replacement_list changes;
    const char *helpers; /* to go before the kernel; NULL for none */
    launch_formula launch;
    bool reorders;
    bool is_unsuited;
    const char *change; /* in words */
    int change_line;
} rewriter;

/* Both end the rewrite: the first as it might go wrong, the second as there is nothing for it to
 * do. `where` may be NULL. */
#define DECLINE(state, where, ...)                                                                 \
    workspace_refuse(&(state)->space, rewriter_line(where), __VA_ARGS__)
#define PASS(state, ...)                                                                           \
    ((state)->is_unsuited = true, workspace_refuse(&(state)->space, 0, __VA_ARGS__))

#define TEXT(state, ...) workspace_format(&(state)->space, __VA_ARGS__)

static inline int rewriter_line(const node *where)
{
    return where ? node_line(where) : 0;
}

void rewriter_require_none(rewriter *state, const obstacle *found);

/* Says what the rewrite has done. */
void rewriter_describe(rewriter *state, const node *where, const char *change);

/* The parameter or the member of one that an atom is, or NULL. */
const parameter *rewriter_slot_of(const rewriter *state, const node *atom);
