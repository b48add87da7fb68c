/* Binding the user's words to kernels' signatures, which gives a job. */
#ifndef JOB_BINDING_H
#define JOB_BINDING_H

#include "base/result.h"
#include "job/array_source.h"
#include "job/job.h"

enum { DEEPEST_NAME = 16 };

/* One launch as it is asked for. Everything is borrowed. */
typedef struct launch_wish {
    const kernel_signature *signature;
    const settings *words; /* for the first launch the job's, and for another those of its --then */
    const setting *origin; /* that --then; NULL for the first */
} launch_wish;

/* Where one launch's words are evaluated. Names in expressions are evaluated when they are asked
 * for, so the order of words never matters. */
typedef struct launch_scope {
    struct binding *bound;
    size_t index;
    const kernel_signature *signature;
    const settings *words;
    name_scope names;
    const char *pending_names[DEEPEST_NAME]; /* being evaluated, outermost first */
    int depth;
    bool is_finding_count; /* the default count is being worked out */
    bool needed_count;     /* and something asked for it meanwhile */
    bool has_count;
    bool is_count_a_size; /* a size parameter decided it, and no -n */
    size_t count;         /* what -n is, or stands for */
} launch_scope;

/* A word, and the scope that gives its names their values. */
typedef struct scoped_word {
    const setting *given; /* NULL if there is none */
    launch_scope *scope;
} scoped_word;

/* It must not be moved once bound. */
typedef struct binding {
    const settings *words;
    const char *source_path;
    launch_scope scopes[MOST_LAUNCHES];
    name_scope names; /* the first launch's, and so the job's */
    size_t count;     /* likewise */
    uint64_t seed;
    job_layout layout;
    array_source sources[MOST_BUFFERS];
    size_t lanes[MOST_BUFFERS];
    scoped_word origins[MOST_BUFFERS];          /* no word where the contents are a guess */
    const char *captured_outputs[MOST_BUFFERS]; /* what a program got there; else NULL */
} binding;

/* What the wishes point to must outlive *bound, which the caller frees. */
ww_status binding_create(const launch_wish *wishes, size_t launch_count, const char *source_path,
                         binding **bound);
void binding_free(binding *bound);

/* Makes a snapshot of the buffers' first contents. The caller frees it. */
ww_status binding_make_inputs(const binding *bound, shared_memory *inputs);

/* Whether one snapshot can serve both. */
bool binding_has_same_inputs(const binding *first, const binding *second);
bool binding_has_random_inputs(const binding *bound);

/* Adds `launch`, `arguments` and `seed`, and for several launches `then`, `iterations` and
 * `swaps`, with every guess marked. */
void binding_describe(const binding *bound, json_t *result);

/* The `grid`, `block` and `shared_bytes` of a `launch`. */
json_t *describe_launch_shape(const launch_shape *shape);

/* Evaluate an option of the job. *value is left as it is if the option was not given. */
ww_status binding_count_option(binding *bound, option which, uint64_t limit, uint64_t *value);
ww_status binding_real_option(binding *bound, option which, double *value);

/* Puts the setting as typed before the message of a failure. */
ww_status setting_blame(const setting *cause, ww_status status);

/* Whether NAME=... means something to the launch: a parameter, a variable, a field of either, or
 * an array that one of its words names. */
bool wish_takes_name(const launch_wish *wish, const char *name);

/* From names.c. A launch's argument is its own, or else the job's. */
scoped_word scope_argument(const launch_scope *scope, const char *name);
const setting *scope_option(const launch_scope *scope, option which);
bool scope_is_size(const launch_scope *scope, const parameter *scalar);
bool scope_takes_own_count(const launch_scope *scope, const parameter *scalar);
ww_status scope_look_up(void *context, const char *name, number *value);
ww_status scope_scalar(launch_scope *scope, const parameter *scalar, number *value);
ww_status scope_extents(launch_scope *scope, option block_or_grid, uint32_t extents[3]);
ww_status scope_count_option(launch_scope *scope, option which, uint64_t limit, uint64_t *value);
number extents_product(const uint32_t extents[3]);

/* From count.c. */
ww_status scope_find_count(launch_scope *scope, size_t *count);
/* Adds the command's remedy to a refusal from source/sizes.h. */
ww_status fail_for_want_of_grid(const launch_scope *scope);

/* From refusals.c: what is wrong with a launch's words, before any is evaluated. */
ww_status wishes_check_names(const launch_wish *wishes, size_t launch_count, size_t index);
ww_status scope_check_parameters(const launch_scope *scope);

/* From buffers.c. Lengths wait for the count, which the added buffers may decide. */
ww_status scope_add_buffers(launch_scope *scope);
ww_status binding_size_buffers(binding *bound, size_t first);

/* From struct_buffers.c, for buffers.c. `whole` is the last buffer. */
ww_status binding_add_fields(launch_scope *scope, const parameter *owner, size_t whole);
ww_status binding_count_structs(binding *bound, size_t whole, size_t *count);

/* From buffers.c, for struct_buffers.c: a buffer with default contents, and reading its word. */
ww_status binding_push_buffer(launch_scope *scope, const parameter *owner, const char *name);
ww_status binding_read_source(binding *bound, size_t index, const parameter *owner,
                              scoped_word word, const char *field);

#endif
