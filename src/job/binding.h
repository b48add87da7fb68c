/* Binding the user's words to a kernel's signature, which gives a job. */
#ifndef JOB_BINDING_H
#define JOB_BINDING_H

#include "base/result.h"
#include "job/array_source.h"
#include "job/job.h"

enum { DEEPEST_NAME = 16 };

/* Names in expressions are evaluated when they are asked for, so the order of words never
 * matters. It must not be moved once bound. */
typedef struct binding {
    const settings *words;
    const char *source_path;
    const kernel_signature *signature;
    name_scope names;
    const char *pending_names[DEEPEST_NAME]; /* being evaluated, outermost first */
    int depth;
    bool is_finding_count; /* the default count is being worked out */
    bool needed_count;     /* and something asked for it meanwhile */

    size_t count; /* what -n is, or stands for */
    uint64_t seed;
    job_layout layout;
    array_source sources[MOST_BUFFERS];
    size_t lanes[MOST_BUFFERS];
    const setting *origins[MOST_BUFFERS]; /* NULL where the contents are a guess */
} binding;

/* The arguments must outlive *bound, which the caller frees. */
ww_status binding_create(const settings *words, const char *source_path,
                         const kernel_signature *signature, binding **bound);
void binding_free(binding *bound);

/* Makes a snapshot of the buffers' first contents. The caller frees it. */
ww_status binding_make_inputs(const binding *bound, shared_memory *inputs);

/* Whether one snapshot can serve both. */
bool binding_has_same_inputs(const binding *first, const binding *second);
bool binding_has_random_inputs(const binding *bound);

/* Adds `launch`, `arguments` and `seed`, with every guess marked. */
void binding_describe(const binding *bound, json_t *result);

/* Evaluate an option. *value is left as it is if the option was not given. */
ww_status binding_count_option(binding *bound, option which, uint64_t limit, uint64_t *value);
ww_status binding_real_option(binding *bound, option which, double *value);

/* Puts the setting as typed before the message of a failure. */
ww_status setting_blame(const setting *cause, ww_status status);

/* From names.c, for binding.c. */
ww_status binding_look_up(void *context, const char *name, number *value);
ww_status binding_find_count(binding *bound, size_t *count);
ww_status binding_scalar(binding *bound, const parameter *scalar, number *value);
ww_status binding_extents(binding *bound, option block_or_grid, uint32_t extents[3]);

#endif
