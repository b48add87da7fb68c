/* Binding the user's words to kernels' signatures, which gives a job. */
#ifndef JOB_BIND_BINDING_H
#define JOB_BIND_BINDING_H

#include "base/result.h"
#include "job/bind/array_source.h"
#include "job/job.h"
#include "runtime/size_rules.h"

enum { DEEPEST_NAME = 16 };

/* An array's length, as arithmetic in one launch's names. */
typedef struct learned_length {
    char array[PARAMETER_NAME_BYTES];
    size_t launch;
    char product[PRODUCT_BYTES];
} learned_length;

/* What watching a job's kernels has shown. Zeroed is nothing, and then the longest given array
 * stands in for the count. */
typedef struct learned_sizes {
    bool has_chosen_array;
    char counted_array[PARAMETER_NAME_BYTES]; /* the one that sets the count; empty for none */
    size_growth growth;                       /* of its length with the count */
    size_t index_limit;                       /* of random integers; 0 for the count */
    size_t length_count;
    learned_length lengths[MOST_PARAMETERS];
} learned_sizes;

typedef enum count_origin { COUNT_GIVEN, COUNT_FROM_ARRAY, COUNT_GUESSED } count_origin;

/* One launch as it is asked for. Everything is borrowed. */
typedef struct launch_spec {
    const kernel_signature *signature;
    const settings *words; /* for the first launch the job's, and for another those of its --then */
    const setting *origin; /* that --then; NULL for the first */
    const learned_sizes *learned; /* the job's, in the first; may be NULL */
} launch_spec;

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
    size_t count; /* what -n is, or stands for */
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
    count_origin count_origin;
    bool may_set_count[MOST_BUFFERS]; /* its length is given, and not in terms of the count */
    learned_sizes learned;
    uint64_t seed;
    job_layout layout;
    array_source sources[MOST_BUFFERS];
    size_t lanes[MOST_BUFFERS];
    scoped_word origins[MOST_BUFFERS];          /* no word where the contents are a guess */
    const char *captured_outputs[MOST_BUFFERS]; /* what a program got there; else NULL */
} binding;

/* What the wishes point to must outlive *bound, which the caller frees. */
ww_status binding_create(const launch_spec *specs, size_t launch_count, const char *source_path,
                         binding **bound);
void binding_free(binding *bound);

/* Refuses a launch whose shape is neither given nor one that can be guessed. */
ww_status scope_check_shape(const launch_scope *scope);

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
ww_status binding_real(const binding *bound, const setting *given, double *value);

/* Whether NAME=... means something to the launch: a parameter, a variable, a field of either, or
 * an array that one of its words names. */
bool spec_takes_name(const launch_spec *spec, const char *name);

/* From names.c. A launch's argument is its own, or else the job's. */
scoped_word scope_argument(const launch_scope *scope, const char *name);
const setting *scope_option(const launch_scope *scope, option which);
bool scope_takes_own_count(const launch_scope *scope, const parameter *scalar);
ww_status scope_look_up(void *context, const char *name, number *value);
ww_status scope_scalar(launch_scope *scope, const parameter *scalar, number *value);
ww_status scope_extents(launch_scope *scope, option block_or_grid, uint32_t extents[3]);
ww_status scope_count_option(launch_scope *scope, option which, uint64_t limit, uint64_t *value);
number extents_product(const uint32_t extents[3]);

/* From count.c. */
ww_status scope_find_count(launch_scope *scope, size_t *count);
/* Adds the command's remedy to a refusal of the default grid. */
ww_status fail_for_want_of_grid(const launch_scope *scope);

/* From refusals.c: what is wrong with a launch's words, before any is evaluated. */
ww_status wishes_check_names(const launch_spec *specs, size_t launch_count, size_t index);
ww_status scope_check_parameters(const launch_scope *scope);

/* From buffers.c. Lengths wait for the count, which the added buffers may decide. */
ww_status scope_add_buffers(launch_scope *scope);
ww_status binding_size_buffers(binding *bound, size_t first);
/* Whether an array, or one of its fields, has a length of its own. */
bool binding_has_length(const binding *bound, size_t whole);
/* NULL if nothing was learned of it. */
const learned_length *binding_learned_length(const binding *bound, size_t whole);
/* The length, in vectors or structs, of an array that has none of its own. */
ww_status binding_guess_length(binding *bound, size_t whole, size_t *length);

/* From struct_buffers.c, for buffers.c. `whole` is the last buffer. */
ww_status binding_add_fields(launch_scope *scope, const parameter *owner, size_t whole);
ww_status binding_count_structs(binding *bound, size_t whole, size_t *count);

/* From buffers.c, for struct_buffers.c: a buffer with default contents, and reading its word. */
ww_status binding_push_buffer(launch_scope *scope, const parameter *owner, const char *name);
ww_status binding_read_source(binding *bound, size_t index, const parameter *owner,
                              scoped_word word, const char *field);

#endif
