/* A job: plain data, enough to repeat one launch on any device. */
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include "base/shared_memory.h"
#include "job/data.h"
#include "runtime/runtime.h"

enum { MOST_BUFFERS = MOST_PARAMETERS + MOST_VARIABLES };

/* An array, or a variable of the kernel's module. */
typedef struct job_buffer {
    char name[PARAMETER_NAME_BYTES];
    ww_type type;
    size_t count;
    array_shape shape;
    size_t offset_bytes; /* in a snapshot, which holds the contents of all the job's buffers */
    bool is_variable;
    bool keeps_initialiser; /* the trial writes the variable's own value into the inputs */
} job_buffer;

/* A buffer's address belongs at this position among the parameters. */
typedef struct relocation {
    size_t position_bytes;
    size_t buffer;
} relocation;

typedef struct job_layout {
    launch_shape shape;
    parameter_block parameters;
    size_t relocation_count;
    relocation relocations[MOST_PARAMETERS];
    size_t buffer_count;
    job_buffer buffers[MOST_BUFFERS];
    size_t snapshot_bytes;
} job_layout;

/* The image and the inputs are borrowed, so jobs that differ in one can share the other. */
typedef struct job {
    job_layout layout;
    const kernel_image *image;
    const shared_memory *inputs;
} job;

size_t buffer_bytes(const job_buffer *buffer);
array_view buffer_view(const job_buffer *buffer, const shared_memory *snapshot);

/* The buffer that a pointer parameter is bound to. */
size_t layout_buffer_of(const job_layout *layout, const parameter *pointer);

bool layouts_have_same_buffers(const job_layout *first, const job_layout *second);

/* Whether no two parameters share a buffer. */
bool layout_has_distinct_arrays(const job_layout *layout);

/* Finds an array or a variable by the name of any parameter bound to it. */
ww_status job_find_buffer(const job *searched, const char *name, size_t *buffer);

/* What a back end may build into an image for this job alone. */
launch_constants job_constants(const job *fixed);

/* The layout that calls a host function once on a kernel's buffers. Parameters are matched by
 * name, else by position; a size parameter that has no match takes `default_count`. Each match
 * by position adds a line to `guesses`. */
ww_status job_for_host_function(const job *kernel, const kernel_signature *function,
                                size_t default_count, job_layout *layout, text *guesses);

#endif
