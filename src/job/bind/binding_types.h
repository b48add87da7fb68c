/* A job as it is asked for and as it is bound: the types that the steps of binding share. */
#pragma once

#include "job/bind/array_source.h"
#include "job/job.h"
#include "runtime/sizes/count.h"
#include "runtime/sizes/lengths.h"
#include "runtime/sizes/study.h"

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
    const command_request *options; /* the job's for the first launch, and else its --then's */
    const setting *origin;          /* that --then; NULL for the first */
    const learned_sizes *learned;   /* the job's, in the first; may be NULL */
} launch_spec;

/* Where one launch's settings are evaluated. Names in expressions are evaluated when they are asked
 * for, so the order of settings never matters. */
typedef struct launch_scope {
    struct binding *bound;
    size_t index;
    const kernel_signature *signature;
    const command_request *options;
    name_scope names;
    const char *pending_names[DEEPEST_NAME]; /* being evaluated, outermost first */
    int depth;
    bool is_finding_count; /* the default count is being worked out */
    bool needed_count;     /* and something asked for it meanwhile */
    bool has_count;
    size_t count; /* what -n is, or stands for */
} launch_scope;

/* A setting, and the scope that gives its names their values. */
typedef struct scoped_setting {
    const setting *given; /* NULL if there is none */
    launch_scope *scope;
} scoped_setting;

/* It must not be moved once bound. */
typedef struct binding {
    const command_request *options;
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
    scoped_setting origins[MOST_BUFFERS];       /* no setting where the contents are a guess */
    const char *captured_outputs[MOST_BUFFERS]; /* what a program got there; else NULL */
} binding;
